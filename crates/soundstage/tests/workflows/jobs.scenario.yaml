name: Jobs run in order, with their outputs, secrets and actions
github:
  repos:
    acme/greet:
      files:
        action.yml: |
          inputs: {who: {required: true}}
          outputs: {text: {value: '${{ steps.a.outputs.text }}'}}
          runs:
            using: composite
            steps:
              - uses: actions/checkout@v5
                with: {path: inner}
              - {id: a, shell: bash, run: 'echo "text=Hello $WHO" >>"$GITHUB_OUTPUT"', env: {WHO: '${{ inputs.who }}'}}
      branches: {v1: {}}
    acme/app:
      private: true
      secrets: {KEY: hunter2hunter2}
      variables: {COLOUR: $teal}
      environments: {prod: {variables: {COLOUR: red}}}
      files:
        .github/workflows/main.yml: |
          on:
            workflow_dispatch:
              inputs: {who: {default: nobody}, loud: {type: boolean}}
          env: {LOUD: '${{ inputs.loud }}', WHO: '${{ inputs.who }}'}
          jobs:
            plan:
              runs-on: ubuntu-latest
              outputs:
                sizes: ${{ steps.list.outputs.sizes }}
                text: ${{ steps.greet.outputs.text }}
                key: ${{ secrets.KEY }}
              steps:
                - uses: actions/checkout@v4
                - {id: greet, uses: acme/greet@v1, with: {who: '${{ inputs.who }}'}}
                - {name: Shout, if: inputs.loud, run: echo LOUD}
                - {name: Stumble, run: exit 9, continue-on-error: true}
                - id: list
                  env: {KEY: '${{ secrets.KEY }}', COLOUR: '${{ vars.COLOUR }}'}
                  run: |
                    echo 'sizes=[1, 2]' >>"$GITHUB_OUTPUT"
                    test "$(git rev-parse HEAD)" = "$GITHUB_SHA" -a -d inner/.github -a ! -t 1 -a -z "${GH_TOKEN-}${GITHUB_TOKEN-}${OCTOCAT_TOKEN-}"
                    test "$LOUD" = false
                    echo "::add-mask::swordfish"
                    echo "plan: $WHO, $KEY, swordfish, $COLOUR, run $GITHUB_RUN_ID of ${{ github.repository }}"
                    mkfifo pipe; cat pipe >heard &
                - shell: sh
                  if: '!env.ACT'
                  run: echo alive >pipe; cat; test ! -t 1 && echo "sh [${ACT-}]"
                - {if: false, uses: acme/greet@v1, with: {who: "${{ fromJSON('') }}"}}
            build:
              needs: plan
              runs-on: ubuntu-latest
              environment: prod
              strategy: {fail-fast: false, matrix: {size: '${{ fromJSON(needs.plan.outputs.sizes) }}'}}
              steps:
                - env: {TEXT: '${{ needs.plan.outputs.text }}[${{ needs.plan.outputs.key }}]'}
                  run: |
                    echo "build ${{ matrix.size }}: $TEXT ${{ vars.COLOUR }}"
                    if [ "${{ matrix.size }}$GITHUB_RUN_ATTEMPT" = 21 ]; then echo "::error file=a.c,line=3::Too big"; exit 4; fi
            ship:
              needs: build
              uses: ./.github/workflows/called.yml
              with: {count: 3}
            mourn:
              needs: ship
              if: failure()
              runs-on: ubuntu-latest
              steps: [run: 'echo "mourn: ${{ needs.ship.result }}"']
        .github/workflows/called.yml: |
          on: {workflow_call: {inputs: {count: {type: number}}}}
          jobs:
            send:
              runs-on: ubuntu-latest
              steps: [run: 'echo "send: ${{ inputs.count }} [${{ secrets.KEY }}]"']
workspace: acme/app
steps:
  - workflow: main.yml
    inputs: {who: "Ann's $${{ 1 }} $HOME"}
    capture: {RUN: {jq: .id}}
    expect:
      jq:
        - .conclusion == "failure"
        - |
          .id as $id | .log | contains("plan: Ann's ${{ 1 }} $HOME, ***, ***, $teal, run \($id) of acme/app\n")
        - '.log | contains("build 1: Hello Ann") and contains("$HOME[] red\n") and contains("mourn: skipped\n") and contains("sh []\n")'
        - '.log | contains("##[error]Too big\n##[error]Process completed with exit code 4.")'
      lacks: [LOUD, hunter2, swordfish]
  - api: GET /repos/acme/app/actions/runs/${RUN}/jobs
    capture: {JOB: {jq: '.jobs[2].id'}}
    expect:
      jq:
        - |
          [.jobs[] | [.name, .conclusion]] == [
            ["plan", "success"], ["build (1)", "success"], ["build (2)", "failure"], ["ship", "skipped"], ["mourn", "success"]]
        - |
          [.jobs[0].steps[:5][] | [.name, .conclusion]] == [["Set up job", "success"], ["Run actions/checkout@v4", "success"],
            ["Run acme/greet@v1", "success"], ["Shout", "skipped"], ["Stumble", "success"]]
  - api: GET /repos/acme/app/check-runs/${JOB}/annotations
    expect: {jq: '.[0] | [.path, .start_line, .message] == ["a.c", 3, "Too big"]'}
  - run: gh run rerun "$RUN" --failed
  - settle: true
  - run: gh run view "$RUN" --json attempt,conclusion,jobs
    expect:
      jq:
        - .attempt == 2 and .conclusion == "success"
        - '[.jobs[] | [.name, .conclusion]][3:] == [["ship / send", "success"], ["mourn", "skipped"]]'
  - {run: gh run view "$RUN" --log, expect: {contains: 'send: 3 []'}}
