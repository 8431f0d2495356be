- command: printf 'carries(I) :- reads_scc(I), writes_scc(I).\nisa rdna4\ncarries(I)\n' | analyze repl --format
    csv
  status: 0
  output: |
    .decl carries(I: Instruction)
    rdna4: 1,269 instructions
    I
    s_add_co_ci_u32
    s_sub_co_ci_u32
