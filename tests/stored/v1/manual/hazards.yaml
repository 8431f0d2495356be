- file: late_data.dl
  text: |
    wait_states("wide_store_sgpr_offset", "data", "valu", "written", 1, "error", "llvm-project 197267") :- target("cdna4").
- file: store.s
  text: |
    // isa: cdna4
        v_mov_b64 v[2:3], 0
        v_mov_b64 v[4:5], 0
        buffer_store_dwordx4 v[2:5], v0, s[4:7], s8 offen
        v_mov_b32 v2, 1
        s_endpgm
- command: analyze check store.s --rules late_data.dl
  status: 1
  keys: [.errors, .findings, .instructions, .passed_over, .summary, .version, .waived, by_kernel.file, by_kernel.findings,
    by_kernel.kernel, by_kernel.rules, by_rule.findings, by_rule.kernels, by_rule.rule, findings.context, findings.expansion,
    findings.file, findings.fingerprint, findings.fix, findings.instruction, findings.kernel, findings.line, findings.message,
    findings.path, findings.related, findings.repair, findings.rule, findings.severity, related.file, related.instruction,
    related.line, related.message, rules.hazard, summary.by_kernel, summary.by_rule, summary.files, summary.kernels]
  findings: [hazard at 5]
