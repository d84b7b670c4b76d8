# Copy this to .github/workflows/tensorhound.yml. It expects tensorhound's repository as a submodule
# or a copy in tools/tensorhound, and its wheel in wheels/.
name: tensorhound
on:
  pull_request:
  schedule:
    - cron: "0 2 * * *"
permissions:
  contents: read
jobs:
  hunt:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          submodules: true
          # Fuzzed code can read the checkout.
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install -e . wheels/tensorhound-*.whl
      - uses: ./tools/tensorhound
        with:
          targets: mypackage
