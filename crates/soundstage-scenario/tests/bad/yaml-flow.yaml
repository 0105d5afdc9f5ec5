steps:
  - api: POST /user/repos
    body: {name: ${UNIQUE}}
