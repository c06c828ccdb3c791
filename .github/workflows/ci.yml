name: ci
on: [push, pull_request]
permissions:
  contents: read
jobs:
  replay:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install .
      # In a network namespace of its own, with no route anywhere.
      - run: sudo --preserve-env=GITHUB_STEP_SUMMARY,LD_LIBRARY_PATH unshare --net "$(command -v pytest)" evals -n 16 --junitxml=reporting/out/junit.xml
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: report
          path: reporting/out
  tests:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0  # The tests of `upgrade` run the first release from the history.
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python3 -m venv .venv && .venv/bin/pip install -q tox && .venv/bin/tox
      - run: .venv/bin/tox -e install
