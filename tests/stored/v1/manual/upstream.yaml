- command: analyze report --differences --format csv
  status: 0
  keys: [.classes, .coexec, .compat, .derived_from, .differences, .instructions, .interpreter, .isa, .no_category,
    .no_tree, .origins, .properties, .unavailable, classes.accvgprread, classes.accvgprwrite, classes.dgemm, classes.dlop,
    classes.flat, classes.intinst, classes.lds, classes.ldsread, classes.ldswrite, classes.mfma, classes.salu, classes.sbarrier,
    classes.scalar, classes.scontrol, classes.sgemm, classes.smem, classes.uintinst, classes.vaddcarryinst, classes.vaddinst,
    classes.valu, classes.valutrans, classes.vcmp, classes.vcmpx, classes.vdivfmas, classes.vdivscale, classes.vector,
    classes.vmem, classes.vmemread, classes.vmemwrite, classes.vpermlane, classes.vreadlane, classes.vsubcarryinst,
    classes.vsubinst, classes.vwritelane, coexec.LDS, coexec.Scalar, coexec.VALU, coexec.VALU_Trans, coexec.VMEM,
    coexec.XDL, coexec.XDL_Scale, differences.aspect, differences.default, differences.mnemonic, differences.upstream,
    interpreter.compute, interpreter.refused, interpreter.runs, interpreter.share, origins.effects, origins.erratum,
    origins.gap, origins.manual, origins.restated, properties.cross_lane, properties.ds_permute, properties.exec_masked,
    properties.ignores_exec, properties.is_barrier, properties.is_branch, properties.is_endpgm, properties.is_matrix,
    properties.is_memory, properties.is_waitcnt, properties.reads_exec, properties.reads_scc, properties.reads_vcc,
    properties.uses_accvgpr, properties.writes_exec, properties.writes_scc, properties.writes_vcc, refused.mnemonic,
    refused.reason]
- command: analyze query 'upstream_differs("s_min_i32", Aspect, Default, Upstream)'
  status: 0
  answer: ['Aspect,Default,Upstream', 'property,,reads_scc', 'property,ignores_exec,']
