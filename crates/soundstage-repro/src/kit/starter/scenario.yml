# Offline:        soundstage run tests/install
# On real GitHub: soundstage run tests/install --github live --repo OWNER/NAME
name: The install guide opens a pull request
env:
  GUIDE: ${SCENARIO_DIR}/sample-guide.md # Point this at your own guide.
github:
  repos:
    acme/app: # The repository that the product is installed into. Steps call it ${REPO}.
      files:
        README.md: "# app\n"
workspace: acme/app
agent: {driver: builtin} # It runs the guide's shell blocks itself. `--agent copilot` has a real agent run them.
steps:
  - name: The agent follows the guide
    prompt: Follow ${GUIDE} exactly.
    script:
      - follow: ${GUIDE}
      - say: Installed.
  - name: It opened one pull request
    api: GET /repos/${REPO}/pulls
    # A real repository may hold older ones.
    expect: {jq: 'map(select(.created_at >= $STARTED_AT)) | length == 1'}
    capture:
      BRANCH: {jq: '.[0].head.ref'}
      NUMBER: {jq: '.[0].number'}
  - name: The pull request adds the product's files
    file: .sample/settings.yml
    ref: ${BRANCH}
    expect: {contains: 'enabled: true'}
  - name: It can be merged
    api: PUT /repos/${REPO}/pulls/${NUMBER}/merge
    within: 30s
