- command: analyze report
  status: 0
  keys: [.classes, .coexec, .compat, .derived_from, .instructions, .interpreter, .isa, .no_category, .no_tree, .origins,
    .properties, .unavailable, classes.accvgprread, classes.accvgprwrite, classes.dgemm, classes.dlop, classes.flat,
    classes.intinst, classes.lds, classes.ldsread, classes.ldswrite, classes.mfma, classes.salu, classes.sbarrier,
    classes.scalar, classes.scontrol, classes.sgemm, classes.smem, classes.uintinst, classes.vaddcarryinst, classes.vaddinst,
    classes.valu, classes.valutrans, classes.vcmp, classes.vcmpx, classes.vdivfmas, classes.vdivscale, classes.vector,
    classes.vmem, classes.vmemread, classes.vmemwrite, classes.vpermlane, classes.vreadlane, classes.vsubcarryinst,
    classes.vsubinst, classes.vwritelane, coexec.LDS, coexec.Scalar, coexec.VALU, coexec.VALU_Trans, coexec.VMEM,
    coexec.XDL, coexec.XDL_Scale, interpreter.compute, interpreter.refused, interpreter.runs, interpreter.share,
    origins.effects, origins.erratum, origins.gap, origins.manual, origins.restated, properties.cross_lane, properties.ds_permute,
    properties.exec_masked, properties.ignores_exec, properties.is_barrier, properties.is_branch, properties.is_endpgm,
    properties.is_matrix, properties.is_memory, properties.is_waitcnt, properties.reads_exec, properties.reads_scc,
    properties.reads_vcc, properties.uses_accvgpr, properties.writes_exec, properties.writes_scc, properties.writes_vcc,
    refused.mnemonic, refused.reason]
- command: analyze query 'reads_scc(I), writes_scc(I)'
  status: 0
  answer: [I, s_addc_u32, s_subb_u32]
- command: analyze why 'writes_exec("v_cmpx_eq_u32")'
  status: 0
  keys: [.atom, .holds, .pseudocode, .steps, described.Child, described.Node, described.Root, described.Target,
    described.Value, pseudocode.location, pseudocode.mnemonic, pseudocode.note, pseudocode.origin, steps.bindings,
    steps.described, steps.file, steps.kind, steps.line, steps.meaning, steps.premises, steps.relation, steps.source,
    steps.text, steps.values]
- file: sum.s
  text: |
    // isa: cdna4
        s_load_dword s4, s[0:1], 0
        v_add_u32 v1, s4, v0
        s_endpgm
- command: analyze check sum.s
  status: 1
  keys: [.errors, .findings, .instructions, .passed_over, .summary, .version, .waived, by_kernel.file, by_kernel.findings,
    by_kernel.kernel, by_kernel.rules, by_rule.findings, by_rule.kernels, by_rule.rule, findings.context, findings.expansion,
    findings.file, findings.fingerprint, findings.fix, findings.instruction, findings.kernel, findings.line, findings.message,
    findings.path, findings.related, findings.repair, findings.rule, findings.severity, related.file, related.instruction,
    related.line, related.message, rules.wait-missing, summary.by_kernel, summary.by_rule, summary.files, summary.kernels]
  findings: [wait-missing at 3]
- command: analyze diff cdna4 rdna4 s_andn1_saveexec_b64
  status: 0
  keys: [.changes, .detail, .left, .right, .verdict]
- command: analyze equiv 's_lshl_b32 s0, s1, 1' 's_mul_i32 s0, s1, 2' --prove
  status: 1
  keys: [.complexity, .counterexample, .differences, .equivalent, .identical, .places, .proved, .reason, .values,
    counterexample.s1, places.counterexample, places.name, places.proved, places.reason, places.values, places.where]
- python: |
    import numpy as np
    import analyzer

    kernel = analyzer.load_kernel("examples/kernels/gfx950/saxpy.s")
    assert kernel.check() == []
    x, y = np.arange(1000, dtype=np.float32), np.ones(1000, dtype=np.float32)
    kernel.launch(grid=(4, 1, 1), block=(256, 1, 1), args=[x, y, np.float32(2), np.uint32(1000)])
    assert y[10] == 21
