name: Build

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  app:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, app: Covary, program: Covary/Covary }
          - { os: windows-latest, app: Covary, program: Covary/covary-cli.exe }
          - { os: macos-latest, app: Covary.app, program: Covary.app/Contents/MacOS/Covary }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python scripts/run.py build
      - name: Smoke-test it away from the checkout
        run: |
          cp -R "dist/${{ matrix.app }}" "$RUNNER_TEMP/"
          python scripts/smoke_test.py "$RUNNER_TEMP/${{ matrix.program }}"
      # An archive keeps the permissions and links that an artifact would lose.
      - run: tar -C dist -czf covary.tar.gz "${{ matrix.app }}"
      - uses: actions/upload-artifact@v4
        with:
          name: covary-${{ runner.os }}
          path: covary.tar.gz
