github:
  repos: {acme/app: {branches: {fix: {files: {a.txt: a}}}}}
steps:
  - run: gh pr create --repo acme/app --head fix --title 'Fix the crash' --body Done
  # THE BLOCK
