repeat: 3
min_pass: 2
steps: [{api: GET /user}]
