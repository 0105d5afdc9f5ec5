on: workflow_dispatch
jobs:
  up:
    runs-on: ubuntu-latest
    permissions: {}
    outputs:
      id: ${{ steps.one.outputs.artifact-id }}
    steps:
      - run: |
          mkdir -p out/a/.git out/b 'out/é x'
          for file in a/1.txt a/2.log a/.env a/.git/x.txt b/3.txt b/skip.txt 'é x/4.txt'; do echo "$file" >"out/$file"; done
          ln -s .. out/b/circle
      - uses: actions/upload-artifact@v4
        with:
          name: part-globs
          path: |
            out/**/*.txt
            !out/b/s[jk]ip.*
      - uses: actions/upload-artifact@v4
        with: {name: part-hidden, path: out/a, include-hidden-files: true, compression-level: 0}
      - uses: actions/upload-artifact@v4
        with: {name: one, path: out/a/1.txt}
      - uses: actions/upload-artifact@v4
        id: one
        with: {name: one, path: out/a/2.log, overwrite: true}
      - uses: actions/upload-artifact@v4
        with: {name: nothing, path: none}
      - {uses: actions/upload-artifact@v4, continue-on-error: true, with: {name: one, path: out/a}}
      - {uses: actions/upload-artifact@v4, continue-on-error: true, with: {name: a/b, path: out/a}}
      - {uses: actions/upload-artifact@v4, continue-on-error: true, with: {path: none, if-no-files-found: error}}
      - {uses: actions/upload-artifact@v7, continue-on-error: true, with: {path: out, archive: false}}
      - {uses: actions/download-artifact@v4, continue-on-error: true, with: {name: one, github-token: '${{ github.token }}'}}
      - {uses: actions/download-artifact@v4, continue-on-error: true, with: {name: nothing}}
      - {uses: actions/download-artifact@v4, with: {pattern: 'part-*', path: parts}}
      - {uses: actions/download-artifact@v4, with: {pattern: '{one,part-g*}', path: merged, merge-multiple: true}}
      - run: echo "parts:" $(find parts merged -type f | LC_ALL=C sort)
  down:
    needs: up
    runs-on: ubuntu-latest
    permissions: {actions: read}
    steps:
      - {uses: actions/download-artifact@v4, with: {artifact-ids: '${{ needs.up.outputs.id }}', path: old}}
      - {uses: actions/download-artifact@v5, with: {artifact-ids: '${{ needs.up.outputs.id }}', path: new}}
      - {uses: actions/download-artifact@v4, with: {name: one, github-token: '${{ github.token }}'}}
      - run: echo "read:" $(cat old/one/2.log new/2.log 2.log)
