- file: fill.s
  text: |
    // isa: gfx942
    .macro clear first:req, count=1
      .set n, 0
      .rept \count
        v_mov_b32 v[\first + n], 0
        .set n, n + 1
      .endr
    .endm
    fill:
        clear 4, COUNT
        s_endpgm
- python: |
    >>> import analyzer
    >>> kernel = analyzer.load_kernel("fill.s", define={"COUNT": 2})
    >>> kernel
    <Kernel ...>
    >>> for item in kernel.module.instructions:
    ...     print(item.location, item.address, item.mnemonic, item.operation.operands.get("dst"))
    fill.s:10 0 v_mov_b32 v4
    fill.s:10 4 v_mov_b32 v5
    fill.s:11 8 s_endpgm None
