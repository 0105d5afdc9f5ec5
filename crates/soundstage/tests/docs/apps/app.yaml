github:
  repos: {acme/app: {}}
  # THE BLOCK
steps:
  - {api: POST /repos/acme/app/issues, as: cody, body: {title: Crash}}
