name: Soundstage
description: Run end-to-end tests of coding agents and GitHub bots against a local GitHub

inputs:
  paths:
    description: Scenario files or folders, apart by spaces or lines. Quote one that holds a space
    default: .
  args:
    description: More flags for `soundstage run`, quoted in the same way
    default: ''
  shard:
    description: Run only this part of the cases, as I/N
    default: ''
  out:
    description: Where the results go, if not to soundstage-out
    default: ''
  run:
    description: With `false`, Soundstage is only put on PATH for later steps
    default: 'true'
  version:
    description: The tag of the release to install, if not the ref after `uses`
    default: ''
  repository:
    description: The repository that has the release, as OWNER/NAME, if not the action's own
    default: ''
  token:
    description: A token that can read the release. Scenarios do not get it
    default: ${{ github.token }}
  permit-namespaces:
    description: With `false`, a GitHub-hosted Ubuntu runner keeps its ban on user namespaces
    default: 'true'

runs:
  using: composite
  steps:
    - name: Install Soundstage
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        SOUNDSTAGE_REPOSITORY: ${{ inputs.repository }}
        SOUNDSTAGE_VERSION: ${{ inputs.version }}
        GH_TOKEN: ${{ inputs.token }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/install"
    # A self-hosted runner outlives the job, so its settings are its owner's to change.
    - name: Permit user namespaces
      if: inputs.permit-namespaces != 'false'
      shell: bash
      run: |
        if [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ] && grep -qsx 1 /proc/sys/kernel/apparmor_restrict_unprivileged_userns; then
          sudo --non-interactive sysctl kernel.apparmor_restrict_unprivileged_userns=0 ||
            echo "::warning::User namespaces stay forbidden, so cases get proxy isolation."
        fi
    - name: Run the scenarios
      if: inputs.run != 'false'
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        SHARD: ${{ inputs.shard }}
        OUT: ${{ inputs.out }}
      run: exec bash "$GITHUB_ACTION_PATH/scripts/action/run"
