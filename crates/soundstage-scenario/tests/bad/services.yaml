services:
  my-bot: {run: serve, port: 8000, ready: {http: localhost}}
  my_bot: {run: serve, port: 8000, ready: {tcp: 0, log: up}}
  2nd: {port: '${MY_BOT_PORT}'}
steps: [{run: ls}]
