- command: analyze query 'reads_scc(I), scc_meaning(I, "carry")' --format csv
  status: 0
  answer: [I, s_addc_u32, s_subb_u32]
- file: chain.dl
  text: |
    /**
     * `Inst` continues a carry chain.
     * @holds s_addc_u32
     * @holds s_sub_co_ci_u32 on rdna4
     * @fails s_add_u32 (it begins one)
     */
    .decl continues_chain(Inst: Instruction)
    .output continues_chain
    continues_chain(Inst) :- reads_scc(Inst), scc_meaning(Inst, "cary").
- command: analyze rules check chain.dl
  status: 1
  keys: [.files, .warnings, warnings.file, warnings.line, warnings.message]
- {command: sed -i.bak 's/"cary"/"carry"/' chain.dl, status: 0}
- command: analyze rules test chain.dl
  status: 0
  keys: [.failures, .passed, .untested]
- command: analyze query 'wait_states(First, "data", "valu", "written", Wait, _, _)' --format csv
  status: 0
  answer: ['First,Wait', 'wide_store,2', 'wide_store_sgpr_offset,1']
- file: mine/facts/wait_states.csv
  text: |
    targets,first,first_place,second,second_place,wait,severity,source
    cdna4 -cdna3,wide_store_sgpr_offset,data,valu,written,1,error,llvm-project 197267
- file: mine/tests/late_data.s
  text: |
    // isa: gfx950
        buffer_store_dwordx4 v[4:7], v0, s[0:3], s4 offen
        v_mov_b32 v4, 0    // expect: hazard
        buffer_store_dwordx4 v[4:7], v0, s[0:3], s4 offen
        s_nop 0
        v_mov_b32 v4, 0
        s_endpgm
- command: analyze rules test mine
  status: 0
  keys: [.failures, .passed, .untested]
- command: analyze check mine/tests/late_data.s --overlay mine
  status: 1
  keys: [.errors, .findings, .instructions, .passed_over, .summary, .version, .waived, by_kernel.file, by_kernel.findings,
    by_kernel.kernel, by_kernel.rules, by_rule.findings, by_rule.kernels, by_rule.rule, findings.context, findings.expansion,
    findings.file, findings.fingerprint, findings.fix, findings.instruction, findings.kernel, findings.line, findings.message,
    findings.path, findings.related, findings.repair, findings.rule, findings.severity, related.file, related.instruction,
    related.line, related.message, rules.hazard, summary.by_kernel, summary.by_rule, summary.files, summary.kernels]
  findings: [hazard at 3]
- command: |-
    analyze query 'op_mnemonic(_Op, I), is_branch(I), at(_P, _Op), line(_P, Line)' \
        --asm examples/kernels/gfx950/saxpy.s --format csv
  status: 0
  answer: ['I,Line', 's_cbranch_execz,15']
- file: mine/rules/checks/double_barrier.dl
  text: |
    check("double-barrier", "warning", "A barrier straight after another").

    finding("double-barrier", "warning", Position + 1, Position, "the waves just met at {cause}", "remove it") :-
        op_mnemonic(Barrier, "s_barrier"),
        at(Position, Barrier),
        at(Position + 1, Barrier),
        in_block(Position, Block),
        in_block(Position + 1, Block).
- file: mine/tests/double_barrier.s
  text: |
    // isa: gfx950
        s_barrier
        s_barrier    // expect: double-barrier
        s_endpgm
- command: analyze rules test mine
  status: 0
  keys: [.failures, .passed, .untested]
- command: analyze why 'finding("double-barrier", _, _, _, _, _)' --asm mine/tests/double_barrier.s --overlay mine
  status: 0
  keys: [.atom, .holds, .pseudocode, .steps, described.Cause, described.Position, steps.bindings, steps.described,
    steps.file, steps.kind, steps.line, steps.meaning, steps.premises, steps.relation, steps.source, steps.text,
    steps.values]
