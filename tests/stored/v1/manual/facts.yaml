- {command: analyze facts export out --relation instruction --relation reads_scc, status: 0}
- command: head -2 out/derived/reads_scc.facts
  status: 0
  output: |
    s_addc_u32
    s_cbranch_scc0
- file: cost.dl
  text: |
    /** `Inst` took `Cycles` in my measurements. */
    .decl cost(Inst: Instruction, Cycles: number)
    .input cost
- file: cost.csv
  text: |
    Inst;Cycles;Note
    V_SIN_F32;16;made-up figures
    v_add_f32_e32;4;
- command: analyze query 'cost(I, N), coexec(I, C)' --rules cost.dl --facts cost.csv --format csv
  status: 0
  answer: ['I,N,C', 'v_add_f32,4,VALU', 'v_sin_f32,16,VALU_Trans']
- command: analyze why 'cost("v_sin_f32", _)' --rules cost.dl --facts cost.csv
  status: 0
  keys: [.atom, .holds, .pseudocode, .steps, steps.bindings, steps.described, steps.file, steps.kind, steps.line,
    steps.meaning, steps.premises, steps.relation, steps.source, steps.text, steps.values]
- python: |
    >>> import analyzer
    >>> from pyDatalog import pyDatalog
    >>> analyzer.load_isa("cdna4").attach_to_pydatalog()
    >>> I, reads_scc, writes_scc = pyDatalog.create_terms("I, reads_scc, writes_scc")
    >>> sorted(reads_scc(I) & writes_scc(I))
    [('s_addc_u32',), ('s_subb_u32',)]
