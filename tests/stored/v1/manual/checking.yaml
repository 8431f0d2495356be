- command: analyze check examples/cases/skipped-store-weakens-vmcnt/bad.s
  status: 1
  keys: [.errors, .findings, .instructions, .passed_over, .summary, .version, .waived, by_kernel.file, by_kernel.findings,
    by_kernel.kernel, by_kernel.rules, by_rule.findings, by_rule.kernels, by_rule.rule, findings.context, findings.expansion,
    findings.file, findings.fingerprint, findings.fix, findings.instruction, findings.kernel, findings.line, findings.message,
    findings.path, findings.related, findings.repair, findings.rule, findings.severity, path.file, path.instruction,
    path.line, path.message, related.file, related.instruction, related.line, related.message, rules.wait-missing,
    summary.by_kernel, summary.by_rule, summary.files, summary.kernels]
  findings: [wait-missing at 15]
- python: |
    >>> import analyzer
    >>> (finding,) = analyzer.load_kernel("examples/cases/scalar-loads-out-of-order/bad.s").check()
    >>> finding.rule, finding.line, finding.related[0].line, finding.repair
    ('wait-missing', 8, 4, ('s_wait_kmcnt 0',))
- {command: analyze cfg examples/cases/lds-write-crosses-back-edge/bad.s -o graph.svg, status: 0}
- file: stores.dl
  text: |
    finding("store-in-loop", "warning", Store, Latch, "this store runs in the loop that ends at {cause}", "") :-
        mnemonic_at(Store, Inst),
        starts_with("ds_write", Inst),
        in_block(Store, Block),
        in_loop(Block, Header),
        back_edge(Last, Header),
        block(Last, _, Latch).
- command: analyze check examples/cases/lds-write-crosses-back-edge/good.s --rules stores.dl
  status: 1
  keys: [.errors, .findings, .instructions, .passed_over, .summary, .version, .waived, by_kernel.file, by_kernel.findings,
    by_kernel.kernel, by_kernel.rules, by_rule.findings, by_rule.kernels, by_rule.rule, findings.context, findings.expansion,
    findings.file, findings.fingerprint, findings.fix, findings.instruction, findings.kernel, findings.line, findings.message,
    findings.path, findings.related, findings.repair, findings.rule, findings.severity, path.file, path.instruction,
    path.line, path.message, related.file, related.instruction, related.line, related.message, rules.store-in-loop,
    summary.by_kernel, summary.by_rule, summary.files, summary.kernels]
  findings: [store-in-loop at 16]
- command: analyze query 'back_edge(_, _H), block(_H, _P, _), line(_P, Line)' --asm examples/cases/lds-write-crosses-back-edge/bad.s
    --format csv
  status: 0
  answer: [Line, '12']
