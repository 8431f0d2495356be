- file: pyproject.toml
  text: |
    [tool.isa-analyzer]
    overlays = ["mine"]
- file: mine/facts/targets.csv
  text: |
    name,aliases,base,tinygrad,family,waves,processor
    cdna4x,-,cdna4,-,-,-,-
- file: mine/facts/extra_opcodes.csv
  text: |
    targets,mnemonic,encoding,opcode,fields
    cdna4x,v_blend_f32,vop3,1000,dst:f32 src0:f32 src1:f32 src2:f32
- file: mine/facts/blend.pseudo
  text: |
    @instruction v_blend_f32
    @targets cdna4x
    D0.f32 = S0.f32 * S1.f32 + (1.0F - S0.f32) * S2.f32
- command: analyze query 'property("v_blend_f32", P), coexec("v_blend_f32", C)' --isa cdna4x --format csv
  status: 0
  answer: ['P,C', 'exec_masked,VALU']
- command: analyze why 'variant_reads_operand("v_blend_f32.plain.w64", "src2")' --isa cdna4x
  status: 0
  keys: [.atom, .holds, .pseudocode, .steps, described.Child, described.Node, described.Root, described.Sequence,
    described.Target, described.Value, pseudocode.location, pseudocode.mnemonic, pseudocode.note, pseudocode.origin,
    steps.bindings, steps.described, steps.file, steps.kind, steps.line, steps.meaning, steps.premises, steps.relation,
    steps.source, steps.text, steps.values]
- command: analyze diff cdna4 cdna4x v_blend_f32
  status: 0
  keys: [.changes, .detail, .left, .right, .verdict]
- {command: 'sed ''s/v_fmac_f32_e32 v5, s4, v4/v_blend_f32 v5, s4, v4, v5/'' examples/kernels/gfx950/saxpy.s > blend.s',
  status: 0}
- command: analyze check blend.s --isa cdna4x
  status: 0
  keys: [.errors, .findings, .instructions, .passed_over, .summary, .version, .waived, summary.by_kernel, summary.by_rule,
    summary.files, summary.kernels]
  findings: []
- {command: 'python -c ''import numpy; numpy.save("x.npy", numpy.float32([4, 8]))''', status: 0}
- command: analyze run blend.s --isa cdna4x --grid 1 --block 256 --arg x.npy --arg 'y.npy=f32[2]' --arg 0.25 --arg
    2
  status: 0
  keys: [.instructions, .kernel, .waves, .workgroups, .written]
- command: python -c 'import numpy; print(numpy.load("y.npy"))'
  status: 0
  output: |
    [1. 2.]
