x-ten: &ten [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
matrix: {A: *ten, B: *ten, C: *ten, D: *ten, E: [0, 1]}
steps: [{run: ls}]
