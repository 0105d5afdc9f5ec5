matrix:
  - {A: 1, B: x}
  - {B: x, A: '1'}
steps: [{run: ls}]
