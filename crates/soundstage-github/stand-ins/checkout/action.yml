name: Checkout
description: Soundstage's offline stand-in for actions/checkout.
inputs:
  repository: {default: '${{ github.repository }}'}
  ref: {default: ''}
  token: {default: '${{ github.token }}'}
  path: {default: '.'}
  fetch-depth: {default: '1'}
  fetch-tags: {default: 'false'}
  persist-credentials: {default: 'true'}
  clean: {default: 'true'}
  submodules: {default: 'false'}
  sparse-checkout: {default: ''}
  sparse-checkout-cone-mode: {default: 'true'}
  lfs: {default: 'false'}
  ssh-key: {default: ''}
outputs:
  ref: {value: '${{ steps.checkout.outputs.ref }}'}
  commit: {value: '${{ steps.checkout.outputs.commit }}'}
runs:
  using: composite
  steps:
    - id: checkout
      shell: bash
      working-directory: ${{ github.workspace }}
      run: bash "$GITHUB_ACTION_PATH/checkout.sh"
      env:
        CHECKOUT_REPOSITORY: ${{ inputs.repository }}
        CHECKOUT_REF: ${{ inputs.ref }}
        CHECKOUT_TOKEN: ${{ inputs.token }}
        CHECKOUT_PATH: ${{ inputs.path }}
        CHECKOUT_DEPTH: ${{ inputs.fetch-depth }}
        CHECKOUT_TAGS: ${{ inputs.fetch-tags }}
        CHECKOUT_PERSIST: ${{ inputs.persist-credentials }}
        CHECKOUT_CLEAN: ${{ inputs.clean }}
        CHECKOUT_SUBMODULES: ${{ inputs.submodules }}
        CHECKOUT_SPARSE: ${{ inputs.sparse-checkout }}
        CHECKOUT_CONE: ${{ inputs.sparse-checkout-cone-mode }}
        CHECKOUT_LFS: ${{ inputs.lfs }}
        CHECKOUT_SSH_KEY: ${{ inputs.ssh-key }}
