- {command: cat examples/programs/nested.pseudo, status: 0}
- command: analyze gen examples/programs/nested.pseudo --isa rdna4 --mode branch-and-exec --verify -o nested.s
  status: 0
  keys: [.assembly, .fault, .findings, .lanes, .passed, .unreached, .waves, .witness]
- command: analyze gen examples/programs/nested.pseudo --mode branch-and-exec --compat --verify
  status: 1
  keys: [.assembly, .fault, .findings, .lanes, .passed, .unreached, .waves, .witness, inputs.in0, witness.block,
    witness.case, witness.expected, witness.got, witness.inputs, witness.kernel_path, witness.lane, witness.program_path,
    witness.what]
- {command: sed 's/s_and_not0_saveexec/s_and_not1_saveexec/' nested.s > wrong.s, status: 0}
- command: analyze gen examples/programs/nested.pseudo --verify --asm wrong.s > verdict.txt; echo $?
  status: 0
  output: |
    1
- python: |
    from analyzer.codegen import KernelBuilder, verify

    kernel = KernelBuilder("cdna4", inputs=1)


    def small():
        doubled = kernel.vector()
        yield from kernel.assign(doubled, kernel.input(0) * 2)
        yield kernel.instruction("v_add_u32", kernel.out, 1, doubled)
        kernel.free(doubled)


    def large():
        yield from kernel.assign(kernel.out, 9)


    kernel.emit(kernel.conditional(kernel.input(0) < 5, "small", small, large, mode="branch-and-exec"))
    assert verify("out = in0 < 5U ? in0 * 2U + 1U : 9U", kernel.assembly()).passed
