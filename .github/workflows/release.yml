# A version's tag builds the archives and publishes them. Started by hand, this only builds them.
name: Release

on:
  push:
    tags: ['v[0-9]+.[0-9]+.[0-9]+*']
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  build:
    name: Build ${{ matrix.target }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - {target: x86_64-unknown-linux-gnu, os: ubuntu-24.04}
          - {target: aarch64-unknown-linux-gnu, os: ubuntu-24.04-arm}
          - {target: x86_64-apple-darwin, os: macos-15-intel}
          - {target: aarch64-apple-darwin, os: macos-15}
          - {target: x86_64-pc-windows-msvc, os: windows-2025}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - name: Keep line ends as they are, since the binary holds templates
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Read the versions
        run: |
          version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
          if [ "$GITHUB_EVENT_NAME" = push ] && [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error::Cargo.toml has version $version, so the tag must be v$version."
            exit 1
          fi
          sed -n 's/^rust-version = "\(.*\)"/RUST=\1/p' Cargo.toml >>"$GITHUB_ENV"
      # A binary needs a glibc as new as the one that it was linked with. Debian 11 has 2.31.
      - name: Build in Debian 11
        if: runner.os == 'Linux'
        run: |
          docker run --rm --user "$(id -u):$(id -g)" --env CARGO_HOME=/tmp/cargo \
            --volume "$PWD:/soundstage" "rust:$RUST-bullseye" /soundstage/scripts/release
      - name: Build
        if: runner.os != 'Linux'
        run: |
          rustup toolchain install "$RUST" --profile minimal --no-self-update
          RUSTUP_TOOLCHAIN=$RUST scripts/release
      - name: Try the archive outside the checkout
        env:
          TARGET: ${{ matrix.target }}
        run: |
          cd "$(mktemp -d)"
          tar -xzf - <"$GITHUB_WORKSPACE/target/dist/soundstage-$TARGET.tar.gz"
          if [ "$RUNNER_OS" = Windows ]; then
            printf '1..1\nnot ok 1 - adds\n' >base.tap
            printf '1..1\nok 1 - adds\n' >head.tap
            ./soundstage gate judge base.tap head.tap
          else
            ./soundstage init
            ./soundstage run --control
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/dist
          if-no-files-found: error

  publish:
    name: Publish
    needs: build
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Make the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          flags=(--repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes)
          [[ $GITHUB_REF_NAME != *-* ]] || flags+=(--prerelease)
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" dist/*
