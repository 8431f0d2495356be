- file: kernels/scale.s
  text: |
    .amdgcn_target "amdgcn-amd-amdhsa--gfx950"
    scale:
        v_exp_f32 v1, v0
        v_add_f32 v2, v1, v1
        s_endpgm
- {command: cp examples/kernels/gfx950/saxpy.s examples/kernels/build.sh kernels, status: 0}
- command: analyze check kernels
  status: 1
  keys: [.errors, .findings, .instructions, .passed_over, .summary, .version, .waived, by_kernel.file, by_kernel.findings,
    by_kernel.kernel, by_kernel.rules, by_rule.findings, by_rule.kernels, by_rule.rule, findings.context, findings.expansion,
    findings.file, findings.fingerprint, findings.fix, findings.instruction, findings.kernel, findings.line, findings.message,
    findings.path, findings.related, findings.repair, findings.rule, findings.severity, passed_over.file, passed_over.reason,
    related.file, related.instruction, related.line, related.message, rules.hazard, summary.by_kernel, summary.by_rule,
    summary.files, summary.kernels]
  findings: [hazard at 4]
- command: analyze check -q kernels --baseline isa-baseline.json --update-baseline
  status: 0
  keys: [.baseline, .errors, .findings, .instructions, .passed_over, .summary, .version, .waived, baseline.gone,
    baseline.unchanged, by_kernel.file, by_kernel.findings, by_kernel.kernel, by_kernel.rules, by_rule.findings,
    by_rule.kernels, by_rule.rule, findings.baseline, findings.context, findings.expansion, findings.file, findings.fingerprint,
    findings.fix, findings.instruction, findings.kernel, findings.line, findings.message, findings.path, findings.related,
    findings.repair, findings.rule, findings.severity, passed_over.file, passed_over.reason, related.file, related.instruction,
    related.line, related.message, rules.hazard, summary.by_kernel, summary.by_rule, summary.files, summary.kernels]
  findings: [hazard at 4]
- {command: 'sed -i ''s/scale:/scale:\n    v_exp_f32 v3, v0\n    v_mul_f32 v4, v3, v3/'' kernels/scale.s', status: 0}
- command: analyze check -q kernels --baseline isa-baseline.json
  status: 1
  keys: [.baseline, .errors, .findings, .instructions, .passed_over, .summary, .version, .waived, baseline.gone,
    baseline.unchanged, by_kernel.file, by_kernel.findings, by_kernel.kernel, by_kernel.rules, by_rule.findings,
    by_rule.kernels, by_rule.rule, findings.baseline, findings.context, findings.expansion, findings.file, findings.fingerprint,
    findings.fix, findings.instruction, findings.kernel, findings.line, findings.message, findings.path, findings.related,
    findings.repair, findings.rule, findings.severity, passed_over.file, passed_over.reason, related.file, related.instruction,
    related.line, related.message, rules.hazard, summary.by_kernel, summary.by_rule, summary.files, summary.kernels]
  findings: [hazard at 4, hazard at 6]
