name: Prints ${A}${B}
description: For the benchmark. One case in ten fails, and each has over 30 kB to show.
level: L${A}
matrix:
  A: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
  B: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
  C: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
github:
  repos:
    acme/app:
      issues: [{title: Old, times: 15}]
steps:
  - api: GET /repos/acme/app/issues
    show: true
  - prompt: Say a digit.
    script: [say: '${C}']
    expect: {lacks: '0'}
