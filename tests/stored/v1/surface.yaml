# What the first release's manual promised, as tests/stored/test_surface.py reads it.
# A relation's column is its name, its type and, if that is a named type, the base of it.
names:
  analyzer.AnalyzerError: null
  analyzer.Isa: null
  analyzer.Kernel: null
  analyzer.diff_isas: [left, right, rules=, engine=]
  analyzer.load_isa: [name=, compat=, rules=, overlays=, semantics=, engine=, isa_xml=, facts=]
  analyzer.load_kernel: [path, isa=, name=, include=, define=, overlays=, '*', tolerant=, wave=]
  analyzer.load_kernels: [path, isa=, include=, define=, overlays=, '*', tolerant=, wave=]
  analyzer.check.CheckOptions: [isa=, rules=, overlays=, select=, ignore=, notes=, include=, define=, wave=, engine=,
    semantics=]
  analyzer.check.Finding: null
  analyzer.check.Remark: null
  analyzer.check.check_file: [path, options=, data=, finder=, on_module=]
  analyzer.check.check_kernel: [kernel, rules=, select=, ignore=, notes=, engine=]
  analyzer.check.kernel_database: [kernel, rules=, engine=]
  analyzer.codegen.KernelBuilder: [isa=, '*', wave=, inputs=, compat=, name=, overlays=]
  analyzer.codegen.Verdict: null
  analyzer.codegen.Witness: null
  analyzer.codegen.generate: [program, isa=, mode=, '*', wave=, compat=, overlays=]
  analyzer.codegen.parse_program: [text, name=]
  analyzer.codegen.verify: [program, kernel, mode=, '*', seed=]
  analyzer.expr.NULL: null
  analyzer.expr.Comparison: null
  analyzer.expr.DataType: null
  analyzer.expr.Expr: null
  analyzer.expr.RegisterType: null
  analyzer.expr.ResultType: [register_type, data_type, value_count=]
  analyzer.expr.command_argument: [name, type=, offset=]
  analyzer.expr.compare: [left, right, properties=, '*', compat=, rules=, overlays=]
  analyzer.expr.data_flow_tag: [tag, type=, register_type=]
  analyzer.expr.equivalent: [left, right, properties=, '*', compat=]
  analyzer.expr.evaluate: [expression, inputs=]
  analyzer.expr.group: [expressions, properties=, '*', rules=, overlays=]
  analyzer.expr.identical: [left, right, '*', compat=]
  analyzer.expr.kernel_argument: [name, type=, definition=]
  analyzer.expr.literal: [value, type=]
  analyzer.expr.node: [kind, '*operands', '**attributes']
  analyzer.expr.parse: [text, source=]
  analyzer.expr.positional_argument: [slot, type=, register_type=]
  analyzer.expr.register: [spelling, type=, '*', name=, wave=, count=]
  analyzer.expr.wave_tile: [type=, count=]
  analyzer.machine.Paths: []
  analyzer.machine.Run: null
  analyzer.machine.RunError: null
  analyzer.machine.Trace: [workgroup=, wave=, on_step=]
  analyzer.machine.TraceStep: null
  analyzer.machine.UnsupportedError: null
  analyzer.machine.launch: [kernel, grid, block, args=, '*', lds=, stack=, max_steps=, watch=, progress=, semantics=]
  analyzer.prove.Verdict: null
  analyzer.prove.prove: [left, right, seconds=]
  analyzer.prove.sequences.prove_sequences: [left, right, isa=, '*', wave=, ignore=, seconds=, names=]
members:
  analyzer.Isa:
    attach_to_pydatalog: ['*relations']
    doubts: [body, is_empty=]
    mnemonic: [name]
    mnemonics: null
    node: [number]
    query: [body, name=]
    resolve: [name, aliases=]
    semantics: null
    unavailable: [relation]
    warnings: null
    why: [atom, name=]
    with_rules: [rules, name=]
  analyzer.Kernel:
    check: [rules=, select=, ignore=, notes=, engine=]
    entries: null
    entry: null
    launch: [grid, block, args=, '*', lds=, stack=, max_steps=, watch=, progress=, semantics=]
    library: null
    module: null
    name: null
    target: null
  analyzer.check.CheckOptions: {define: null, engine: null, ignore: null, include: null, isa: null, notes: null,
    overlays: null, rules: null, select: null, semantics: null, wave: null}
  analyzer.check.Finding: {file: null, fix: null, line: null, location: null, message: null, path: null, related: null,
    repair: null, rule: null, severity: null, text: null}
  analyzer.check.Remark: {line: null, location: null, message: null, text: null}
  analyzer.codegen.KernelBuilder:
    assembly: []
    assign: [result, value]
    conditional: [condition, label, then, otherwise=, mode=]
    emit: [instructions]
    free: [value]
    input: [number]
    instruction: [mnemonic, '*operands', comment=]
    scalar: [type=]
    vector: [type=]
    out: null
    workgroup: null
  analyzer.codegen.Verdict: {findings: null, passed: null, waves: null, witness: null}
  analyzer.codegen.Witness: {block: null, expected: null, inputs: null, lane: null, what: null}
  analyzer.expr.Comparison:
    difference: []
    equivalent: null
    identical: null
    steps: []
  analyzer.expr.DataType: {kind: null, name: null, registers: null}
  analyzer.expr.Expr:
    append_comment: [comment]
    attributes: null
    complexity: null
    copy_comment: [source]
    get_comment: [include_registers=]
    kind: null
    operands: null
    result_type: null
    set_comment: [comment]
  analyzer.expr.RegisterType: {NONE: null, LITERAL: null, SCALAR: null, VECTOR: null, ACCUMULATOR: null}
  analyzer.machine.Run: {instructions: null, waves: null, workgroups: null, written: null}
  analyzer.machine.Trace: {steps: null}
  analyzer.machine.TraceStep: {instruction: null, registers: null, stores: null}
  analyzer.prove.Verdict: {counterexample: null, proved: null, reason: null, values: null}
commands:
  analyze: [--version]
  analyze cfg: [-o=, --output=, --format=svg, --format=dot, --kernel=, --full, --isa=, --rules=, --rules=..., --overlay=,
    --overlay=..., --select=, --select=..., --ignore=, --ignore=..., --notes, -I=, -I=..., --include=, --include=...,
    -D=, -D=..., --define=, --define=..., --wave=32, --wave=64, --semantics=, --engine=native, --engine=pydatalog]
  analyze check: [--isa=, --rules=, --rules=..., --overlay=, --overlay=..., --select=, --select=..., --ignore=,
    --ignore=..., --notes, -I=, -I=..., --include=, --include=..., -D=, -D=..., --define=, --define=..., --wave=32,
    --wave=64, --semantics=, --engine=native, --engine=pydatalog, --format=text, --format=json, --format=sarif,
    --exclude=, --exclude=..., --baseline=, --update-baseline, -j=, --jobs=, --scheduler=, --time-limit=, --recheck,
    -q, --quiet]
  analyze classify: [--isa=, --semantics=, --isa-xml=, --facts=, --facts=..., --rules=, --rules=..., --overlay=,
    --overlay=..., --compat, --engine=native, --engine=pydatalog, --allow-unknown, --format=table, --format=json,
    --format=csv, --format=md]
  analyze diff: [--only=, --only=..., --query=, --why=, --semantics=, --semantics=..., --overlay=, --overlay=...,
    --right-overlay=, --right-overlay=..., --rules=, --rules=..., --engine=native, --engine=pydatalog, --format=table,
    --format=json, --format=csv, --format=md]
  analyze equiv: [--properties=, --prove, --timeout=, --compat, --rules=, --rules=..., --overlay=, --overlay=...,
    --isa=, --semantics=, --wave=32, --wave=64, --ignore=, --ignore=..., --format=table, --format=json, --format=csv,
    --format=md]
  analyze explore: [-o=, --output=, --isa=, --isa=..., --semantics=, --isa-xml=, --rules=, --rules=..., --compat,
    --overlay=, --overlay=...]
  analyze facts export: [--relation=, --relation=..., --isa=, --semantics=, --isa-xml=, --facts=, --facts=..., --rules=,
    --rules=..., --overlay=, --overlay=..., --compat, --engine=native, --engine=pydatalog, --format=facts, --format=csv]
  analyze gen: [--isa=, --mode=, --wave=, --compat, --verify, --asm=, --seed=, -o=, --output=, --format=text, --format=json,
    --overlay=, --overlay=...]
  analyze query: [--isa=, --semantics=, --isa-xml=, --facts=, --facts=..., --rules=, --rules=..., --overlay=, --overlay=...,
    --compat, --engine=native, --engine=pydatalog, --asm=, --format=table, --format=json, --format=csv, --format=md]
  analyze repl: [--isa=, --semantics=, --isa-xml=, --facts=, --facts=..., --rules=, --rules=..., --overlay=, --overlay=...,
    --compat, --engine=native, --engine=pydatalog, --asm=, --format=table, --format=json, --format=csv, --format=md]
  analyze report: [--isa=, --semantics=, --isa-xml=, --facts=, --facts=..., --rules=, --rules=..., --overlay=, --overlay=...,
    --compat, --engine=native, --engine=pydatalog, --differences, --format=table, --format=json, --format=csv, --format=md]
  analyze rules check: [--rules=, --rules=..., --overlay=, --overlay=..., --isa=, --engine=native, --engine=pydatalog,
    --shipped, --profile, --format=table, --format=json]
  analyze rules doc: [--rules=, --rules=..., --overlay=, --overlay=..., --all, -o=, --output=]
  analyze rules list: [--rules=, --rules=..., --overlay=, --overlay=..., --all, --format=table, --format=json, --format=csv,
    --format=md]
  analyze rules test: [--rules=, --rules=..., --overlay=, --overlay=..., --isa=, --engine=native, --engine=pydatalog,
    --shipped, --profile, --format=table, --format=json]
  analyze run: [--grid=, --block=, --arg=, --arg=..., --kernel=, --out=, -o=, --lds=, --stack=, --max-steps=, --trace=,
    -I=, -I=..., --include=, --include=..., -D=, -D=..., --define=, --define=..., --wave=32, --wave=64, --isa=,
    --semantics=, --overlay=, --overlay=..., --format=table, --format=json]
  analyze show: [--isa=, --semantics=, --isa-xml=, --facts=, --facts=..., --rules=, --rules=..., --overlay=, --overlay=...,
    --compat, --engine=native, --engine=pydatalog, --variant=, --format=table, --format=json, --format=csv, --format=md]
  analyze why: [--isa=, --semantics=, --isa-xml=, --facts=, --facts=..., --rules=, --rules=..., --overlay=, --overlay=...,
    --compat, --engine=native, --engine=pydatalog, --asm=, --full, --format=table, --format=json]
  analyze xml: [--isa=, --semantics=, --overlay=, --overlay=..., -o=, --output=]
checks: [barrier-divergent, exec-not-restored, hazard, hazard-disputed, lds-in-flight, maybe-undefined, scc-clobbered,
  undefined-register, unknown-instruction, unreachable, unresolved-jump, vcc-clobbered, wait-missing, wait-redundant]
tables:
  code_boundaries: [targets, mnemonics, kind]
  descriptor_fields: [targets, field, default, assumed, bit, width]
  dpp_controls: [targets, control, lowest, highest, code]
  elf_processors: [code, processor]
  entry_registers: [targets, register, size, when, holds]
  immediate_fields: [targets, mnemonics, field, bits, default]
  modifier_fields: [targets, mnemonics, modifiers, lowest, highest, default]
  named_values: [targets, contexts, first, step, names]
  operand_limits: [targets, mnemonics, limit, value]
  register_names: [targets, names, file, first, size, count, writable]
  address_steps: [mnemonics, step]
  bit_movers: [mnemonics, operands, use]
  counter_queues: [targets, traffic, counter, queue, finish, results, source]
  counter_waits: [targets, mnemonic, counter, low, bits, source]
  counters: [targets, counter, highest, wait, source]
  traffic_exceptions: [targets, mnemonic, traffic, source]
  full_waits: [targets, instruction]
  upstream_callees: [name, property, source]
  upstream_enrichment: [group, pattern, source]
  upstream_identifiers: [name, state, source]
  upstream_spellings: [class, test, text, source]
  expr_operators: [operator, arity, complexity, commutative, associative, typing, attributes]
  expr_types: [type, abbreviation, alias, kind, bits, signed, registers, packing, element, exponent_bits]
  alu_hazards: [targets, first, first_place, second, second_place, valus, trans, ended_by, fix, severity, source]
  hazard_classes: [targets, class, mnemonics, source]
  hazard_hwregs: [targets, class, access, hwreg, bit, source]
  hazard_words: [part, words, meaning]
  matrix_passes: [targets, mnemonics, pipeline, passes, narrow_passes, source]
  matrix_wait_states: [targets, first, first_place, second, second_place, pass2, pass4, pass8, pass16, severity,
    source]
  sgpr_hazards: [targets, wave, primed, writer, file, reader, counter, severity, source]
  split_forwarding: [targets, wave, apart, behind, source]
  wait_states: [targets, first, first_place, second, second_place, wait, severity, source]
  encoding_units: [encoding, model, unit]
  helpers: [names, arguments, result, effect]
  names: [targets, encodings, mnemonics, names, use, meaning]
  state: [name, kind, type, length, place]
  unmodified: [targets, mnemonics, modifiers]
  absent_opcodes: [targets, encodings, mnemonics, source]
  encodings: [targets, encoding, groups, bytes]
  extra_opcodes: [targets, mnemonic, encoding, opcode, fields, source]
  opcode_aliases: [targets, alias, mnemonic, used_by]
  opcode_flavours: [targets, variants, mnemonics, flavours]
  opcode_modifiers: [targets, variants, mnemonics, modifiers]
  operand_details: [targets, variants, mnemonics, operands, set]
  operand_order: [targets, variants, mnemonics, operands]
  targets: [name, aliases, base, tinygrad, family, waves, processor, source]
relations:
  isa:
    node: [Node Node number, Kind symbol]
    child: [Node Node number, Index number, Child Node number]
    id: [Node Node number, Name symbol]
    lit: [Node Node number, Text symbol]
    callee: [Node Node number, Name symbol]
    operand_node: [Node Node number, Role symbol]
    node_type: [Node Node number, Base symbol, Bits number]
    target: [Name symbol]
    target_family: [Family symbol]
    instruction: [Inst Instruction symbol]
    alias: [Other symbol, Inst Instruction symbol]
    tree: [Inst Instruction symbol, Root Node number]
    no_tree: [Inst Instruction symbol, Reason symbol]
    model: [Inst Instruction symbol, Model symbol]
    text_origin: [Inst Instruction symbol, Origin symbol]
    variant: [Variant Variant symbol, Inst Instruction symbol]
    variant_form: [Variant Variant symbol, Form symbol]
    variant_flavour: [Variant Variant symbol, Flavour symbol]
    variant_encoding: [Variant Variant symbol, Encoding symbol]
    variant_wave: [Variant Variant symbol, Size number]
    variant_operand: [Variant Variant symbol, Role symbol, Direction symbol, Bits number, Format symbol]
    operand_kind: [Variant Variant symbol, Role symbol, Kind symbol]
    operand_fixed: [Variant Variant symbol, Role symbol, Register symbol]
    variant_modifier: [Variant Variant symbol, Modifier symbol]
    variant_tree: [Variant Variant symbol, Root Node number]
    owner: [Node Node number, Inst Instruction symbol]
    is_transcendental: [Inst Instruction symbol]
    is_dot_product: [Inst Instruction symbol]
    opcode_class: [Inst Instruction symbol, Class symbol]
    coexec: [Inst Instruction symbol, Category symbol]
    control_flow: [Inst Instruction symbol, Kind symbol]
    branch_tests: [Inst Instruction symbol, State symbol]
    counter: [Counter symbol, Highest number, Wait symbol]
    raises_counter: [Inst Instruction symbol, Counter symbol]
    finishes_in_order: [Inst Instruction symbol, Counter symbol]
    flag_purpose: [Variant Variant symbol, Purpose symbol]
    mask_logic: [Variant Variant symbol, Place symbol, Logic symbol, Left symbol, Right symbol]
    reads_other_lanes: [Inst Instruction symbol]
    writes_scc: [Inst Instruction symbol]
    reads_scc: [Inst Instruction symbol]
    writes_vcc: [Inst Instruction symbol]
    reads_vcc: [Inst Instruction symbol]
    writes_exec: [Inst Instruction symbol]
    reads_exec: [Inst Instruction symbol]
    exec_masked: [Inst Instruction symbol]
    ignores_exec: [Inst Instruction symbol]
    cross_lane: [Inst Instruction symbol]
    ds_permute: [Inst Instruction symbol]
    is_matrix: [Inst Instruction symbol]
    uses_accvgpr: [Inst Instruction symbol]
    is_memory: [Inst Instruction symbol]
    is_branch: [Inst Instruction symbol]
    is_barrier: [Inst Instruction symbol]
    is_waitcnt: [Inst Instruction symbol]
    is_endpgm: [Inst Instruction symbol]
    property: [Inst Instruction symbol, Property symbol]
    is_compute: [Inst Instruction symbol]
    cannot_run: [Inst Instruction symbol, Reason symbol]
    scc_meaning: [Inst Instruction symbol, Meaning symbol]
    uses_lane_mask: [Inst Instruction symbol, Access symbol]
    uses_destination: [Inst Instruction symbol, Use symbol]
    operand_limit: [Mnemonics symbol, Limit symbol, Value number]
    variant_copies: [Variant Variant symbol, From symbol, To symbol]
    variant_reads: [Variant Variant symbol, State symbol]
    variant_writes: [Variant Variant symbol, State symbol]
    variant_loads: [Variant Variant symbol, Space symbol]
    variant_stores: [Variant Variant symbol, Space symbol]
    variant_effect: [Variant Variant symbol, Effect symbol]
    variant_reads_operand: [Variant Variant symbol, Role symbol]
    variant_writes_operand: [Variant Variant symbol, Role symbol]
    variant_overwrites_operand: [Variant Variant symbol, Role symbol]
    implicit_read: [Inst Instruction symbol, Form symbol, Register symbol]
    implicit_write: [Inst Instruction symbol, Form symbol, Register symbol]
    encoding: [Inst Instruction symbol, Encoding symbol]
    unit: [Inst Instruction symbol, Unit symbol]
    upstream_class: [Inst Instruction symbol, Class symbol]
    upstream_coexec: [Inst Instruction symbol, Category symbol]
    upstream_differs: [Inst Instruction symbol, Aspect symbol, Default symbol, Upstream symbol]
    upstream_property: [Inst Instruction symbol, Property symbol]
  checks:
    wave_size: [Size number]
    target_feature: [Feature symbol, Setting symbol]
    at: [Position Position number, Operation Operation number]
    line: [Position Position number, Line number]
    unreadable: [Position Position number, Cause symbol]
    op_variant: [Operation Operation number, Variant Variant symbol]
    op_partner: [First Operation number, Second Operation number]
    op_range: [Operation Operation number, Role symbol, File symbol, First number, Count number]
    op_register: [Operation Operation number, Role symbol, Register Register symbol]
    op_constant: [Operation Operation number, Role symbol, Value number]
    op_modifier: [Operation Operation number, Name symbol, Value number]
    register: [Register Register symbol, File symbol, Index number]
    block: [Block Block number, First Position number, Last Position number]
    in_block: [Position Position number, Block Block number]
    edge: [From Block number, To Block number, Kind symbol]
    entry: [Block Block number, Kind symbol, Name symbol]
    in_function: [Block Block number, Entry Block number]
    calls: [Position Position number, Entry Block number]
    returns: [Position Position number]
    unresolved: [Position Position number, Cause symbol]
    immediate_dominator: [Block Block number, Dominator Block number]
    immediate_postdominator: [Block Block number, Postdominator Block number]
    dominator_span: [Block Block number, Enter number, Leave number]
    control_dependent: [Block Block number, Branch Block number]
    back_edge: [Latch Block number, Header Block number]
    in_loop: [Block Block number, Header Block number]
    loop_parent: [Header Block number, Outer Block number]
    descriptor: [Entry Block number, Field symbol, Value number]
    entry_register: [Entry Block number, Register Register symbol, Holds symbol]
    workgroup_size: [Entry Block number, Size number]
    reads_from: [Position Position number, Register Register symbol, Source Position number]
    replaces: [Position Position number, Register Register symbol, Source Position number]
    block_start: [Source Position number, Block Block number]
    merges: [Source Position number, Register Register symbol, From Block number, Earlier Position number]
    exec_from: [Position Position number, Source Position number]
    tallied: [Tally symbol, Operation Operation number, Amount number]
    tally: [Tally symbol, Position Position number, Total number, Previous Position number]
    block_tally: [Tally symbol, Block Block number, Total number, Last Position number]
    enabled: [Rule symbol]
    finding: [Rule symbol, Severity symbol, Position Position number, Cause Position number, Message symbol, Fix
        symbol]
    check: [Rule symbol, Severity symbol, Summary symbol]
    repair: [Rule symbol, Position Position number, Text symbol]
    related: [Rule symbol, Position Position number, Other Position number, Message symbol]
    trail: [Rule symbol, Cause Position number, From Block number, To Block number]
    alu_hazard: [First symbol, First_place symbol, Second symbol, Second_place symbol, Valus number, Trans number,
      Ended_by symbol, Fix symbol, Severity symbol, Source symbol]
    operation_class: [Operation Operation number, Class symbol]
    hazard_word: [Part symbol, Words symbol]
    wait_states: [First symbol, First_place symbol, Second symbol, Second_place symbol, Wait number, Severity symbol,
      Source symbol]
    wait_after_matrix: [Inst Instruction symbol, Second symbol, Place symbol, Wait number]
    op_mnemonic: [Operation Operation number, Inst Instruction symbol]
    mnemonic_at: [Position Position number, Inst Instruction symbol]
  expr:
    commutative_operator: [Operator TermOperator symbol]
    mirrored_operator: [Operator TermOperator symbol, Mirror TermOperator symbol]
    associative_operator: [Operator TermOperator symbol]
    exact_type: [Type TermType symbol]
    term_class: [View symbol, Term Term number, Class number]
    identical: [Left Term number, Right Term number]
    equivalent: [Left Term number, Right Term number]
    compat_identical: [Left Term number, Right Term number]
    compat_equivalent: [Left Term number, Right Term number]
  diff:
    same: [Inst Instruction symbol]
    renamed: [Left Instruction symbol, Right Instruction symbol]
    changed: [Left Instruction symbol, Right Instruction symbol]
    unknown: [Left Instruction symbol, Right Instruction symbol]
    removed: [Left Instruction symbol]
    added: [Right Instruction symbol]
    output_modifiers_differ: [Left Instruction symbol, Right Instruction symbol]
    verdict: [Left Instruction symbol, Right Instruction symbol, Verdict symbol]
  compat:
    opcode_class: [Inst Instruction symbol, Class symbol]
    coexec: [Inst Instruction symbol, Category symbol]
    property: [Inst Instruction symbol, Property symbol]
    exec_masked: [Inst Instruction symbol]
    ignores_exec: [Inst Instruction symbol]
    is_branch: [Inst Instruction symbol]
    writes_scc: [Inst Instruction symbol]
    reads_scc: [Inst Instruction symbol]
    writes_vcc: [Inst Instruction symbol]
    reads_vcc: [Inst Instruction symbol]
    writes_exec: [Inst Instruction symbol]
    reads_exec: [Inst Instruction symbol]
    is_memory: [Inst Instruction symbol]
    is_matrix: [Inst Instruction symbol]
    cross_lane: [Inst Instruction symbol]
    is_barrier: [Inst Instruction symbol]
    is_waitcnt: [Inst Instruction symbol]
    is_endpgm: [Inst Instruction symbol]
    uses_accvgpr: [Inst Instruction symbol]
    ds_permute: [Inst Instruction symbol]
  xml:
    unit: [Inst Instruction symbol, Unit symbol]
    opcode_class: [Inst Instruction symbol, Class symbol]
    coexec: [Inst Instruction symbol, Category symbol]
    spec_architecture: [Name symbol, Version symbol]
    spec_instruction: [Inst Instruction symbol]
    description: [Inst Instruction symbol, Text symbol]
    spec_alias: [Other symbol, Inst Instruction symbol]
    spec_flag: [Inst Instruction symbol, Flag symbol]
    spec_group: [Inst Instruction symbol, Group symbol]
    spec_subgroup: [Inst Instruction symbol, Subgroup symbol]
    spec_encoding: [Inst Instruction symbol, Encoding symbol, Condition symbol, Opcode number]
    spec_operand: [Inst Instruction symbol, Encoding symbol, Condition symbol, Order number, Field symbol, Type
        symbol, Format symbol, Bits number, Direction symbol, Implicit number]
    spec_encoding_size: [Encoding symbol, Bits number]
    spec_field: [Encoding symbol, Field symbol, Offset number, Bits number]
