# THE BLOCK
workspace: acme/app
steps:
  - run: git commit --allow-empty -m Direct && git push
    expect: {exit: 1, stderr: {contains: GH006}}
