steps: [{run: ls}]
---
steps: [{run: ls}]
