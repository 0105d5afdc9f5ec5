github:
  users: [octocat, my-bot]
  repos: {acme/app: {issues: [title: Crash], branches: {fix: {files: {a.txt: a}}}}}
steps:
  # THE BLOCK
  - {api: POST /repos/acme/app/issues/1/comments, body: {body: Seen}, expect: {status: 502}}
  - {run: gh api repos/acme/app/pulls -f title=Fix -f head=fix -f base=main, expect: {exit: 1}}
  - {run: gh api user, as: my-bot, expect: {exit: 1, stderr: {contains: secondary}}}
  - {run: gh api repos/acme/app/pulls/2, expect: {jq: '.mergeable == null'}}
  - {api: POST /repos/acme/app/issues, body: {title: Fresh}}
  - {run: "gh api 'search/issues?q=Fresh+is:issue'", expect: {jq: '.total_count == 0'}}
