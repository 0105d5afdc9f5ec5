github:
  users: [octocat, mallory]
  repos:
    acme/app: {}
  tolerate: [repos/list-tag, Repository.discussions]
workspace: acme/ap
agent: {driver: copilt}
steps:
  - run: ls
    as: malory
  - audit: all
    expect: {jq: 'any(.operation == "pulls/creat")'}
