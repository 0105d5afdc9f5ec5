# Stands for recordings that users have stored. Every later version must play it as it is.
format: 1
driver: command
turns:
  - prompt: "Task read: mark ${UNIQUE} in here now"
    answers:
      - say: Looking.
        calls:
          - call: run_command
            args:
              command: cat '${SCENARIO_DIR}/facts'
            result: |-
              room id: 4711
              2 passed in 0.1s
            capture:
              SEEN_1:
                matches: '(?m)^room\s+id:\s+([0-9]+)'
        tokens:
          input: 100
          output: 10
      - say: Room a${SEEN_1}
