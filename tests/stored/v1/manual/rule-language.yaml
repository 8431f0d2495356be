- file: wide.dl
  text: |
    /** Which instructions change both the condition code and the execution mask. */

    /**
     * `Inst` changes SCC and EXEC at once.
     * @holds s_and_saveexec_b64
     * @fails s_add_u32 (changes SCC only)
     */
    .decl writes_both(Inst: Instruction)
    .output writes_both
    writes_both(Inst) :- writes_scc(Inst), implicit_write(Inst, _, "exec").
- command: analyze query 'writes_both(I), starts_with("s_and_saveexec", I)' --rules wide.dl --format csv
  status: 0
  answer: [I, s_and_saveexec_b64]
- file: distance.dl
  text: |
    .decl road(From: symbol, To: symbol, Length: number)
    road("a", "b", 1). road("b", "c", 1). road("a", "c", 5). road("c", "a", 1).

    .decl distance_from_a(To: symbol, Length: number) keep min
    distance_from_a("a", 0).
    distance_from_a(To, Before + Length) :- distance_from_a(From, Before), road(From, To, Length).
- command: analyze query 'distance_from_a("c", Length)' --rules distance.dl --format csv
  status: 0
  answer: [Length, '2']
