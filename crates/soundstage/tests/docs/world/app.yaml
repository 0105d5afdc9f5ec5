github:
  repos: {acme/app: {}}
  # THE BLOCK
steps:
  - {api: GET /user, as: ci, expect: {status: 403}}
