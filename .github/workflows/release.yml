# Builds what a release consists of, and keeps it as the run's artifacts. It publishes nothing.
name: Release build

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  platform:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        # The oldest Linux on offer, since a build needs at least the glibc that it was linked with.
        include:
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm }
          - { platform: linux-x64, runner: ubuntu-22.04 }
          - { platform: win32-x64, runner: windows-2022 }
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install Rust
        run: rustup toolchain install stable --profile minimal && rustup default stable
      - name: Build the command and the addon
        run: node scripts/build.mjs
      - name: Check that both start
        run: |
          test "$(node -p 'require("./crates/entrypoints/node/platform.cjs").platform')" = "$PLATFORM"
          node -p 'require("./crates/entrypoints/node/index.cjs").version()'
          node crates/entrypoints/node/launch.cjs --version
      - name: Pack
        env:
          BINARY: ${{ runner.os == 'Windows' && 'hoarder.exe' || 'hoarder' }}
        run: |
          node scripts/pack.mjs platform dist
          cp LICENSE target/release/
          tar -czf "dist/hoarder-$PLATFORM.tar.gz" -C target/release "$BINARY" LICENSE
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist/
          if-no-files-found: error

  root:
    name: pi-hoarder
    needs: platform
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: node scripts/pack.mjs root dist
      - uses: actions/upload-artifact@v4
        with:
          name: pi-hoarder
          path: dist/
          if-no-files-found: error
