name: evals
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
      # Where cot-ablation is installed from: a git URL or a wheel. If this reads a repository
      # variable, set that variable, or write the address here.
      - run: pip install "REQUIREMENT"
      # Replays the committed cassettes. It needs no key and opens no connection.
      - run: pytest evals -n 16 --junitxml=reporting/out/junit.xml
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: report
          path: reporting/out
