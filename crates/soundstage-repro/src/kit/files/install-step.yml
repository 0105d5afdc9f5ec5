- name: Install Soundstage
  env:
    @settings@
    GH_TOKEN: ${{ github.token }}
  run: |
    if [ -z "$SOUNDSTAGE_REPOSITORY" ] || [ -z "$SOUNDSTAGE_VERSION" ]; then
      echo "::error::Fill in SOUNDSTAGE_REPOSITORY and SOUNDSTAGE_VERSION in this workflow's file."
      exit 1
    fi
    case $RUNNER_OS in
      Windows) system=pc-windows-msvc ;;
      macOS) system=apple-darwin ;;
      *) system=unknown-linux-gnu ;;
    esac
    if [ "$RUNNER_ARCH" = ARM64 ]; then processor=aarch64; else processor=x86_64; fi
    mkdir -p "$RUNNER_TEMP/soundstage"
    cd "$RUNNER_TEMP/soundstage"
    gh release download "$SOUNDSTAGE_VERSION" --repo "$SOUNDSTAGE_REPOSITORY" \
      --pattern "soundstage-$processor-$system.tar.gz" --output release.tar.gz --clobber
    tar -xzf release.tar.gz
    echo "$RUNNER_TEMP/soundstage" >>"$GITHUB_PATH"
