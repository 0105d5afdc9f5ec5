# Prepares the machine of Copilot's coding agent. These steps run before its firewall closes, so whatever the tests
# download has to be fetched here. Copilot reads this file from the default branch.
name: Copilot setup steps

# It also runs when it is edited, so that a mistake shows before an agent meets it.
on:
  workflow_dispatch:
  pull_request:
    paths: [.github/workflows/copilot-setup-steps.yml]

jobs:
  # Copilot looks for this name.
  copilot-setup-steps:
    runs-on: ubuntu-latest
    timeout-minutes: 59
    permissions:
      contents: read
    steps:
      @checkout@
      @toolchain@
      @xvfb@
      @dependencies@
      # Last, because a failed step skips the rest, and the agent then starts with what there is.
      @install@
