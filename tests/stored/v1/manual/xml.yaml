- {command: analyze xml s_add_u32 s_mul_i32 -o two.xml, status: 0}
- command: analyze query 'implicit_write(I, Form, R)' --semantics two.xml --isa cdna4 --format csv
  status: 0
  answer: ['I,Form,R', 's_add_u32,plain,scc']
- command: analyze query 'writes_scc(I); reads_vcc(I)' --semantics examples/xml/semantics.xml --format csv
  status: 0
  answer: [I, s_halve_u32, v_flag_b32]
- command: analyze classify v_tanh_f32 s_leap --isa-xml examples/xml/isa.xml --format csv
  status: 0
  answer: ['mnemonic,coexec,classes,isa', 'v_tanh_f32,VALU_Trans,valu valutrans vector,demo1', 's_leap,Scalar,scalar
      scontrol,demo1']
