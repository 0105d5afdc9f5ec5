name: Bug report
description: Something gives a wrong result, or crashes
labels: [bug]
body:
  - type: markdown
    attributes:
      value: |
        A fix starts with a test that fails the way you saw it fail. The smaller your example, the sooner that test exists.
  - type: textarea
    id: project
    attributes:
      label: Minimal project
      description: >-
        Drop a zip or tar.gz here, link a public repository, or paste the code if it is short. Keep only what the bug
        needs, and leave out dependencies, build output and secrets. Parts of it may become a test in this repository.
    validations:
      required: true
  - type: textarea
    id: steps
    attributes:
      label: Steps to reproduce
      description: Start from a fresh copy of that project. Give the exact commands or clicks, and say if it fails only sometimes.
      placeholder: |
        1.
        2.
    validations:
      required: true
  - type: textarea
    id: expected
    attributes:
      label: Expected result
      description: What should have happened? An exact value helps most, since the test will check for it.
    validations:
      required: true
  - type: textarea
    id: actual
    attributes:
      label: Actual result
      description: What happened instead? Paste the whole output or error as text.@evidence@
    validations:
      required: true
  - type: textarea
    id: versions
    attributes:
      label: Versions
      description: The version of this project@versions@. If an older version worked, name it.
    validations:
      required: true
  - type: dropdown
    id: systems
    attributes:
      label: Operating system
      description: Choose each one on which you saw the bug.
      multiple: true
      options: [Linux, Windows, macOS]
    validations:
      required: true
