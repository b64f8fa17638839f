name: Release

on:
  push:
    tags: ["v[0-9]*"]
  # Builds the archives, and releases nothing.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  version:
    runs-on: ubuntu-24.04
    outputs:
      goalpost: ${{ steps.read.outputs.goalpost }}
      rust: ${{ steps.read.outputs.rust }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Read the versions
        id: read
        run: |
          field() { sed -n "s/^$1 = \"\(.*\)\"$/\1/p" Cargo.toml; }
          if [[ $GITHUB_EVENT_NAME == push && $GITHUB_REF_NAME != "v$(field version)" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but Cargo.toml has version $(field version)"
            exit 1
          fi
          printf 'goalpost=%s\nrust=%s\n' "$(field version)" "$(field rust-version)" >>"$GITHUB_OUTPUT"

  build:
    needs: version
    strategy:
      fail-fast: false
      matrix:
        # Each is built on its own kind of machine, so that it can be run. Linux's needs the glibc that built it.
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-22.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-22.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    env:
      TARGET: ${{ matrix.target }}
      NAME: goalpost-${{ needs.version.outputs.goalpost }}-${{ matrix.target }}
      RUSTUP_TOOLCHAIN: ${{ needs.version.outputs.rust }}
      # So that it needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET" --no-self-update
          if [[ $TARGET == x86_64-unknown-linux-gnu ]]; then
            rustup component add llvm-tools
            install -D "$(.ci/build-pgo)" "target/$TARGET/dist/goalpost"
          else
            cargo build --locked --profile dist --target "$TARGET" --bin goalpost
          fi
      - name: Try its settings, its database and its server
        timeout-minutes: 5
        env:
          GOALPOST_HOME: ${{ runner.temp }}/home
        run: |
          PATH=$PWD/target/$TARGET/dist:$PATH
          goalpost init --provider ollama --no-check
          echo /help | goalpost chat
          goalpost outbox list
      - name: Pack
        run: |
          mkdir dist "$NAME"
          cp LICENSE README.md README.zh-CN.md CHANGELOG.md "$NAME"
          if [[ $RUNNER_OS == Windows ]]; then
            cp "target/$TARGET/dist/goalpost.exe" "$NAME"
            7z a "dist/$NAME.zip" "$NAME"
          else
            cp "target/$TARGET/dist/goalpost" "$NAME"
            tar -czf "dist/$NAME.tar.gz" "$NAME"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/
          if-no-files-found: error

  release:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Publish with checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum goalpost-* >SHA256SUMS
          flags=(--verify-tag --notes "Before you upgrade, read CHANGELOG.md, which is in each archive.")
          if [[ $GITHUB_REF_NAME == *-* ]]; then flags+=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" goalpost-* SHA256SUMS
