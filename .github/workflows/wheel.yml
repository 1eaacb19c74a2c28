# Builds the one wheel, with its compiled kernels, and uses it on every system.
name: Wheel

on:
  workflow_call:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: sudo apt-get update && sudo apt-get install binutils-aarch64-linux-gnu
      - run: make wheel
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  accept:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: python -m pip install "$(echo dist/*.whl)[video,exr,svg,cluster]"
        shell: bash
      - run: python tools/acceptance.py
