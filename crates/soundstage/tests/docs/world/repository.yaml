# THE BLOCK
steps:
  - {api: GET /repos/acme/app/issues/42/comments, expect: {jq: 'length == 150'}}
