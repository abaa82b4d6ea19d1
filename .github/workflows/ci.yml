name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/run

  # Our own solvers, guarded as docs/ci.md tells others to guard theirs.
  conformance:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        solver: [builtin, builtin-cd, builtin-fista]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install .
      - run: >
          lassocert check ${{ matrix.solver }} --baseline solvers/baselines/${{ matrix.solver }}.json
          --markdown "$GITHUB_STEP_SUMMARY" --html lasso.html --json lasso.json
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report-${{ matrix.solver }}
          path: lasso.*
