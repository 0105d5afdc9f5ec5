# Runs `start` and records its output and status. An empty status file means that it has begun.
: >"$__soundstage_folder/status"

# The output goes through pipes, because `echo >/dev/stderr` would empty a file. Descriptor 4 brings
# the status, and closes when both pipes have been drained.
exec 4< <(
  exec 4>&1 </dev/null >/dev/null 2>&1
  {
    {
      "$BASH" "$__soundstage_folder/start" 2>&1 >&3 3>&- 4>&-
      echo "$?" >&4
    } | command -p cat >"$__soundstage_stderr" 3>&-
  } 3>&1 | command -p cat >"$__soundstage_stdout"
)
read -r status <&4
# A background job may hold the pipes open for good.
read -r -t 1 <&4
echo "$status" >"$__soundstage_folder/status"

command -p cat "$__soundstage_stdout"
command -p cat "$__soundstage_stderr" >&2
exit "${status:-1}"
