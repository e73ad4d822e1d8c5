name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  CCACHE_DIR: /tmp/ccache
  CCACHE_MAXSIZE: 1G
  CCACHE_COMPILERCHECK: content # The compiler is installed anew in each run.

jobs:
  debian:
    name: Debian 12, ${{ matrix.script }}
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        script: [.ci/run, scripts/test-sanitizers]
    steps:
      # Without git, the checkout is an archive, in which scripts/lint cannot list the files.
      - name: Install git
        run: |
          apt-get update -qq
          apt-get install -qq --yes --no-install-recommends ca-certificates git zstd
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ${{ env.CCACHE_DIR }}
          key: debian-${{ matrix.script }}-${{ github.sha }}
          restore-keys: debian-${{ matrix.script }}-
      - run: ${{ matrix.script }}

  packages:
    name: The wheel and the Debian package
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: scripts/wheel && scripts/package
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          if-no-files-found: error
          path: |
            build/lapsrl-*.whl
            build/lapsrl_*.deb

  # The newest compilers and libraries, whose new warnings are not errors.
  conda:
    name: conda-forge, ${{ matrix.compiler }}, shared ${{ matrix.shared }}
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - {compiler: g++, packages: ccache, shared: "ON"}
          - {compiler: clang++, packages: ccache clangxx, shared: "OFF"}
    defaults:
      run:
        shell: bash -el {0}
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-file: environment.yml
          create-args: ${{ matrix.packages }}
      - uses: actions/cache@v4
        with:
          path: ${{ env.CCACHE_DIR }}
          key: conda-${{ matrix.compiler }}-${{ github.sha }}
          restore-keys: conda-${{ matrix.compiler }}-
      - run: scripts/configure -DCMAKE_CXX_COMPILER=${{ matrix.compiler }} -DBUILD_SHARED_LIBS=${{ matrix.shared }}
      - run: scripts/test --timeout 3000 # With an argument, it leaves Python out.
