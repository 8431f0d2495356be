# Save under .github/workflows/, and set the repository variable ISA_ANALYZER_SOURCE to where pip finds the
# tool: a wheel, or git+URL@COMMIT. Code objects also need an llvm-objdump that knows their target.
name: Check kernels
on: [push, pull_request]

permissions:
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-latest
    env:
      ISA_ANALYZER_CACHE: ${{ github.workspace }}/.isa-cache
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "$SOURCE"
        env:
          SOURCE: ${{ vars.ISA_ANALYZER_SOURCE }}
      - uses: actions/cache@v4
        with:
          path: .isa-cache
          key: isa-analyzer-${{ github.sha }}
          restore-keys: isa-analyzer-
      - id: check
        run: analyze check kernels --baseline isa-baseline.json --format sarif > findings.sarif
      # New findings fail the step above, and are uploaded all the same.
      - if: ${{ !cancelled() && steps.check.outcome != 'skipped' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: findings.sarif
          category: isa-analyzer
