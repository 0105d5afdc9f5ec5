github:
  repos: {acme/shop: {issues: [title: We need an issue template]}}
workspace: acme/shop
# THE BLOCK
