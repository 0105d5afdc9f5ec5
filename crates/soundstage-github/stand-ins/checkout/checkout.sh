#!/usr/bin/env bash
# Fetches over HTTPS with the job's token, so permissions and shallow histories bite as they do on GitHub.
set -euo pipefail

fail() {
  echo "::error::$1"
  exit 1
}

[ "$CHECKOUT_LFS" = false ] || fail "The stand-in for actions/checkout has no Git LFS."
[ -z "$CHECKOUT_SSH_KEY" ] || fail "The stand-in for actions/checkout has no SSH; use a token."
[ -n "$CHECKOUT_TOKEN" ] || fail "Input required and not supplied: token"

repository=${CHECKOUT_REPOSITORY:-$GITHUB_REPOSITORY} ref=$CHECKOUT_REF commit=
mkdir -p -- "${CHECKOUT_PATH:-.}"
cd -- "${CHECKOUT_PATH:-.}"
if [ -d .git ] && [ "$(git config remote.origin.url)" = "https://github.com/$repository" ]; then
  [ "$CHECKOUT_CLEAN" = false ] || git clean -qffdx
else
  find . -mindepth 1 -delete
  git init -q
  git remote add origin "https://github.com/$repository"
fi

header=http.https://github.com/.extraheader
credential="AUTHORIZATION: basic $(printf 'x-access-token:%s' "$CHECKOUT_TOKEN" | base64 | tr -d '\n')"
git config "$header" "$credential"

if [ -z "$ref" ] && [ "$repository" = "$GITHUB_REPOSITORY" ]; then
  ref=$GITHUB_REF commit=$GITHUB_SHA
elif [ -z "$ref" ]; then
  ref=$(git ls-remote --symref origin HEAD | sed -n 's/^ref: \([^[:space:]]*\).*/\1/p')
elif [[ $ref =~ ^[0-9a-f]{40}$ ]]; then
  commit=$ref ref=
elif [[ $ref != refs/* ]]; then
  ref=$(git ls-remote origin "refs/heads/$ref" "refs/tags/$ref" | sed -n '1s/.*[[:space:]]//p')
  [ -n "$ref" ] || fail "A branch or tag with the name '$CHECKOUT_REF' could not be found"
fi

case $ref in
  refs/heads/*) copy=refs/remotes/origin/${ref#refs/heads/} ;;
  refs/tags/*) copy=$ref ;;
  *) copy=refs/remotes/${ref#refs/} ;;
esac
[ -n "$ref" ] || copy=
fetch=(git fetch -q --force --no-tags --no-recurse-submodules)
if [ "$CHECKOUT_DEPTH" -gt 0 ]; then
  fetch+=("--depth=$CHECKOUT_DEPTH")
else
  [ ! -f .git/shallow ] || fetch+=(--unshallow)
  "${fetch[@]}" origin '+refs/heads/*:refs/remotes/origin/*'
  CHECKOUT_TAGS=true
fi
[ "$CHECKOUT_TAGS" = false ] || "${fetch[@]}" origin '+refs/tags/*:refs/tags/*'
"${fetch[@]}" origin "+${commit:-$ref}${copy:+:$copy}"

if [ -n "$CHECKOUT_SPARSE" ]; then
  cone=--cone
  [ "$CHECKOUT_CONE" != false ] || cone=--no-cone
  git sparse-checkout set "$cone" --stdin <<<"${CHECKOUT_SPARSE%$'\n'}"
fi
case $ref in
  refs/heads/*) git checkout -q --force -B "${ref#refs/heads/}" "$copy" ;;
  *) git checkout -q --force --detach "${copy:-$commit}" ;;
esac
case $CHECKOUT_SUBMODULES in
  true) git -c "$header=$credential" submodule -q update --init --force ;;
  recursive) git -c "$header=$credential" submodule -q update --init --force --recursive ;;
esac
[ "$CHECKOUT_PERSIST" != false ] || git config --unset "$header"

commit=$(git rev-parse HEAD)
printf 'ref=%s\ncommit=%s\n' "$ref" "$commit" >>"$GITHUB_OUTPUT"
echo "Checked out $repository at $commit"
