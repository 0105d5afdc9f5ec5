name: case ${EVIL}
level: level ${EVIL}
tags: ['tag ${EVIL}']
matrix:
  EVIL:
    - >-
      </script><script>window.ran=1</script><img src=stolen onerror=window.ran=1>"'><svg onload=window.ran=1><!--<script>
github:
  repos:
    acme/app: {}
workspace: acme/app
services:
  logger:
    run: printf 'log %s \033[2J \342\200\256gnp.exe\n' "$EVIL"; exec sleep 600
    ready: {log: gnp}
steps:
  - name: step ${EVIL}
    prompt: Go.
    script:
      - shell: |
          gh issue create --title "title $EVIL" --body "body $EVIL"
          gh issue comment 1 --body "draft $EVIL"
          gh issue comment 1 --edit-last --body "comment $EVIL [link](javascript:window.ran=1)"
          git switch -c topic && echo "diff $EVIL" >page.html && git add . && git commit -m Add && git push -u origin topic
          gh pr create --title "pull $EVIL" --body ''
      - say: message ${EVIL}
  - run: echo "seen $EVIL"
    expect: {equals: 'wanted ${EVIL}'} # source <img src=stolen onerror=window.ran=1>
