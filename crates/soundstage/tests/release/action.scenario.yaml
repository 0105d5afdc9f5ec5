name: The action installs a release and runs it
timeout: 15m
env: {CHECKOUT: '', BINARY: '', TARGET: ''}
github:
  repos:
    acme/soundstage: {}
    acme/app:
      files:
        my tests/a.scenario.yaml: |
          env: {WORDS: ''}
          matrix: {N: [1, 2]}
          steps:
            - run: echo "$WORDS"
              expect: {equals: '$(echo a); b'}
        failing/a.scenario.yaml: "{matrix: {N: [1, 2]}, steps: [run: 'false']}"
        # Building takes minutes, so this notes how it was called and puts a script where cargo would put the binary.
        bin/cargo: |
          #!/bin/bash
          echo "cargo $1 $2 $3 ${4##*/crates/}, token: ${GH_TOKEN:-none}"
          mkdir "$6/bin" && printf '#!/bin/sh\necho built\n' >"$6/bin/soundstage" && chmod +x "$6/bin/soundstage"
        .github/workflows/release.yml: |
          on:
            workflow_dispatch:
              inputs: {paths: {type: string}, version: {type: string}}
          jobs:
            test:
              runs-on: ubuntu-latest
              steps:
                - uses: actions/checkout@v4
                - uses: acme/soundstage@v1
                  with:
                    paths: ${{ inputs.paths }}
                    version: ${{ inputs.version }}
                    args: --var 'WORDS=$(echo a); b' --fail-on-skip
                    shard: 2/2
                    out: my results
                    permit-namespaces: false
                - run: grep -o 'tests="[0-9]*"' 'my results/junit.xml' && soundstage --version
        .github/workflows/source.yml: |
          on: workflow_dispatch
          jobs:
            test:
              runs-on: ubuntu-latest
              steps:
                - uses: actions/checkout@v4
                - run: chmod +x bin/cargo && echo "$PWD/bin" >>"$GITHUB_PATH"
                - uses: acme/soundstage@main
                  with: {run: false, permit-namespaces: false}
                - run: echo "later steps have the $(soundstage) one"
workspace: acme/soundstage
steps:
  - name: The archive holds the binary, the licences and the completions
    timeout: 10m
    run: |
      "$CHECKOUT/scripts/release" "$TMPDIR/dist" >&2
      cd "$TMPDIR/dist"
      shasum --check --algorithm 256 soundstage-*.tar.gz.sha256 >&2
      tar -tzf soundstage-*.tar.gz
    expect:
      matches: '(?m)^soundstage$'
      contains: [README.md, LICENSE-MIT, LICENSE-APACHE, licenses/schema.LICENSE, licenses/operations.LICENSE, completions/soundstage.bash]
  - name: Publish the action and a release
    timeout: 5m
    run: |
      mkdir scripts
      cp "$CHECKOUT/action.yml" . && cp -R "$CHECKOUT/scripts/action" scripts
      git add . && git commit --quiet --message 'Add the action' && git push --quiet
      gh release create v1 --notes '' "$TMPDIR"/dist/*
  - name: It runs one shard, and its inputs stay text
    workflow: release.yml
    repo: acme/app
    inputs: {paths: '"my tests"'}
    timeout: 5m
    expect: {jq: '.log | contains("tests=\"1\"") and test("soundstage [0-9]")'}
  - name: A failed case fails the job
    workflow: release.yml
    repo: acme/app
    inputs: {paths: failing}
    timeout: 5m
    expect: {jq: '.conclusion == "failure" and (.log | contains("failing/a.scenario.yaml"))'}
  - name: A ref with no release is built from source
    workflow: source.yml
    repo: acme/app
    expect: {jq: '.log | contains("cargo install --locked --path soundstage, token: none") and contains("have the built one")'}
  - name: A version that was asked for is not
    workflow: release.yml
    repo: acme/app
    inputs: {version: v9}
    expect: {jq: '.conclusion == "failure" and (.log | contains("name no release"))'}
  - name: Spoil the archive
    run: |
      for archive in "$TMPDIR"/dist/*.tar.gz; do
        tar -czf "$archive" README.md && gh release upload v1 --clobber "$archive"
      done
  - name: It is refused
    workflow: release.yml
    repo: acme/app
    expect: {jq: '.conclusion == "failure" and (.log | contains("does not match its checksum"))'}
