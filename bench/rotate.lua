-- For wrk: takes the tokens in turn, since both servers hold each one to 5,000 requests an hour.
local requests, count = {}, 0

function init()
  local body = os.getenv("BODY")
  for token in os.getenv("TOKENS"):gmatch("%S+") do
    local headers = { Authorization = "Bearer " .. token, ["Content-Type"] = "application/json" }
    requests[#requests + 1] = wrk.format(body and "POST" or "GET", nil, headers, body)
  end
end

function request()
  count = count + 1
  return requests[count % #requests + 1]
end
