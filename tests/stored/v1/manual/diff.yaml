- command: analyze diff cdna4 rdna4 s_andn1_saveexec_b64 v_addc_co_u32 v_cmpx_lt_u32 v_add_f16 s_barrier
  status: 0
  keys: [.changes, .detail, .left, .right, .verdict, changes.left, changes.place, changes.right, changes.variant]
- command: analyze diff cdna4 rdna4 --query 'renamed(Old, New), starts_with("ds_read_b", Old)' --format csv
  status: 0
  answer: ['Old,New', 'ds_read_b128,ds_load_b128', 'ds_read_b32,ds_load_b32', 'ds_read_b64,ds_load_b64', 'ds_read_b96,ds_load_b96']
- python: |
    >>> import analyzer
    >>> diff = analyzer.diff_isas(analyzer.load_isa("cdna4"), analyzer.load_isa("rdna4"))
    >>> diff.find("s_add_u32")
    [Entry(left='s_add_u32', right='s_add_co_u32', verdict='renamed')]
    >>> [str(change) for change in diff.changes(diff.find("v_add_f16")[0])]
    ['...']
