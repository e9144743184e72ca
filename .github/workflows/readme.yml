name: The README's steps
on: [push, pull_request]
permissions:
  contents: read
jobs:
  steps:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install -c requirements.txt ".[test]"
      - run: pytest -m "not slow"
      - run: labkit report --html --pdf --docx --name "Your Name"
