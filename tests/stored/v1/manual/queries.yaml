- command: analyze query 'reads_scc(I), writes_scc(I)' --isa rdna4
  status: 0
  answer: [I, s_add_co_ci_u32, s_sub_co_ci_u32]
- command: analyze query 'implicit_write("V_CMPX_EQ_U32", Form, Register)' --format csv
  status: 0
  answer: ['Form,Register', 'e32,exec', 'e32,vcc', 'e64,exec']
- command: analyze why 'writes_scc("s_cmp_eq_u32")'
  status: 0
  keys: [.atom, .holds, .pseudocode, .steps, described.Child, described.Node, described.Root, described.Target,
    described.Value, pseudocode.location, pseudocode.mnemonic, pseudocode.note, pseudocode.origin, steps.bindings,
    steps.described, steps.file, steps.kind, steps.line, steps.meaning, steps.premises, steps.relation, steps.source,
    steps.text, steps.values]
- command: analyze show s_mul_i32
  status: 0
  keys: [.aliases, .classes, .coexec, .derived_from, .description, .forms, .isa, .location, .mnemonic, .no_tree,
    .note, .origin, .properties, .pseudocode, .tree, .unavailable, children.children, children.kind, children.type,
    children.value, forms.bytes, forms.encoding, forms.flavour, forms.form, forms.implicit_reads, forms.implicit_writes,
    forms.modifiers, forms.name, forms.opcode, forms.operands, forms.wave, operands.bits, operands.direction, operands.fixed,
    operands.format, operands.kinds, operands.role, tree.children, tree.kind]
- command: analyze classify v_rcp_f32 ds_load_b32 --format csv
  status: 0
  answer: ['mnemonic,coexec,classes,isa', 'v_rcp_f32,VALU_Trans,valu valutrans vector,cdna4', 'ds_load_b32,LDS,lds
      ldsread vector,rdna3.5']
- python: |
    >>> import analyzer
    >>> isa = analyzer.load_isa("cdna4")
    >>> isa.query("reads_scc(I), writes_scc(I)")
    [{'I': 's_addc_u32'}, {'I': 's_subb_u32'}]
    >>> isa.why('reads_scc("s_min_i32")').holds
    False
