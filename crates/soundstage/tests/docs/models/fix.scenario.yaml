github:
  repos: {acme/app: {}}
workspace: acme/app
steps:
  - prompt: Commit the notes for ${UNIQUE}.
    capture: {SAID: {matches: 'as (\w+)'}}
  - {run: git rev-parse HEAD, expect: {contains: '${SAID}'}}
