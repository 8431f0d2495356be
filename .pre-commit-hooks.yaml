- id: isa-analyzer
  name: Check AMD GPU kernels
  entry: analyze check --quiet --skip-host
  language: python
  files: '\.(s|S|asm|amdgcn|co|hsaco)$'
  # The command spreads its own work over the cores.
  require_serial: true
