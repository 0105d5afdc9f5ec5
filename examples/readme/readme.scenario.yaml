# Soundstage follows its own README, in an empty folder.
name: The README's quick start ends in a pass

requires: {commands: [soundstage]}

steps:
  - prompt: Follow the quick start in ${SCENARIO_DIR}/../../README.md. Soundstage is installed already.
    script:
      - follow: {file: ../../README.md, until: What it tests, skip: cargo install}

  - file: first.scenario.yaml
    expect: {contains: yaml-language-server}

  - file: soundstage-out/scorecard.json
    expect: {jq: 'any(.cases[]; .file == "first.scenario.yaml" and .status == "pass")'}

  - file: soundstage-out/report.html
