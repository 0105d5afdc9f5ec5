#!/usr/bin/env bash
set -eu
[ -z "$INPUT_WAIT_FOR" ] || cat "$INPUT_WAIT_FOR"
echo "on $1 with $KEY"
echo "$GITHUB_EVENT_NAME" >memory
git add memory
git commit -qm Remember
git push -q origin HEAD:refs/heads/memory
gh issue create --title Done --body ''
