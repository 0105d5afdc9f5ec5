matrix: {N: [1, 2, 3]}
steps:
  - {run: echo "$N", expect: {equals: '${N}'}}
