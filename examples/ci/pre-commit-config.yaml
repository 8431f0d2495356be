# Save as .pre-commit-config.yaml. It uses the `analyze` on PATH; docs/guide/check-in-ci.md shows how
# pre-commit can install its own.
repos:
  - repo: local
    hooks:
      - id: isa-analyzer
        name: Check AMD GPU kernels
        entry: analyze check --quiet --skip-host
        args: [--baseline, isa-baseline.json]
        language: system
        files: '^kernels/.*\.(s|S|asm|amdgcn|co|hsaco)$'
        require_serial: true
