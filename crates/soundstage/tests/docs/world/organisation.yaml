github:
  users: [octocat, mona, hubot]
  repos: {acme/app: {}}
  # THE BLOCK
steps:
  - {api: GET /orgs/acme/teams/web, expect: {jq: '.parent.name == "Core"'}}
