github:
  # THE BLOCK
steps:
  - run: curl -fsSL https://github.com/user-attachments/files/2/crash.log
    expect: {equals: Boom}
