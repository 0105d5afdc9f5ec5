nmae: Misspelt keys
timout: 5m
github:
  repos:
    acme/app:
      privat: true
      issues: [{titel: Crash}]
steps:
  - rn: ls
    captur: {LIST: {matches: '.+'}}
  - file: ${LIST}
    expect: {contians: x, exit:1}
  - run: ls
    expect: {contains: Hello, world}
  - banana: split
