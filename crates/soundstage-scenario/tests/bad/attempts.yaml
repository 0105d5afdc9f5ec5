matrix: {N: [0, 2, many]}
repeat: ${N}
min_pass: 3
steps: [{api: GET /user}]
