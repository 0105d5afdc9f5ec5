name: Counts
level: L2
tags: [numbers]
matrix:
  N: [1, 2]
steps:
  - prompt: Count.
    script: [say: '${N}']
    expect: {equals: '1'}
