# Runs the tests on the systems for which `scripts/check-systems` can only check types.
name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  AWS_ACCESS_KEY_ID: dummy
  AWS_SECRET_ACCESS_KEY: dummy
  AWS_EC2_METADATA_DISABLED: "true"
  HOARDER_PROFILE: dev
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  macos:
    name: macOS
    runs-on: macos-15
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install Rust, micromamba and OpenSSL 3
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
          brew install micromamba openssl@3
          echo "$(brew --prefix openssl@3)/bin" >>"$GITHUB_PATH"
      # With CI=true, the script would fail where it skips what needs Linux.
      - run: env -u CI scripts/test --all

  windows:
    name: Windows
    runs-on: windows-2022
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Run the tests that assume no system
        run: cargo test --locked --workspace --no-fail-fast --lib --bins --test rules --test contracts --test systems
      - name: Build the addon and load it
        if: ${{ !cancelled() }}
        run: |
          npm run prepare
          node -p 'require("./crates/entrypoints/node/index.cjs").version()'
      - name: Run the command's other tests, some of which expect Unix paths and programs
        if: ${{ !cancelled() }}
        continue-on-error: true
        run: cargo test --locked --workspace --test cli
