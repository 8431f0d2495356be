- file: mine/facts/multiply.pseudo
  text: |
    @instruction s_mul_i32
    @erratum Only an example: the hardware does not do this.
    D0.i32 = S0.i32 * S1.i32;
    SCC = D0.i32 != 0
- command: analyze query 'property("s_mul_i32", P)' --overlay mine --format csv
  status: 0
  answer: [P, ignores_exec, writes_scc]
