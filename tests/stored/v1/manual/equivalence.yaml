- command: analyze equiv '(a + b) + c < d' 'd > a + (c + b)'
  status: 0
  keys: [.complexity, .difference, .equivalent, .identical, .more_steps, .steps, steps.law, steps.left, steps.right]
- command: analyze equiv 'b + (a << 1)' '(a << 2) + b' --prove
  status: 1
  keys: [.complexity, .counterexample, .difference, .equivalent, .identical, .more_steps, .proved, .reason, .steps,
    .values, counterexample.a, counterexample.b, difference.left, difference.reason, difference.right, difference.within]
- file: offsets.txt
  text: |
    base + row * pitch + column
    column + (pitch * row + base)
    base + row + pitch * column
- command: analyze equiv offsets.txt --format csv
  status: 0
  keys: [.class, .expression, .line]
- file: fast-math.dl
  text: |
    exact_type("Float").
- command: analyze equiv '(x:f32 + y:f32) + z:f32' 'x:f32 + (y:f32 + z:f32)' --rules fast-math.dl
  status: 0
  keys: [.complexity, .difference, .equivalent, .identical, .more_steps, .steps, steps.law, steps.left, steps.right]
- command: analyze equiv 's_lshl_b32 s0, s1, 1' 's_mul_i32 s0, s1, 2' --prove
  status: 1
  keys: [.complexity, .counterexample, .differences, .equivalent, .identical, .places, .proved, .reason, .values,
    counterexample.s1, places.counterexample, places.name, places.proved, places.reason, places.values, places.where]
- command: analyze equiv 'v_cmp_lt_u32 vcc, v1, v2; v_cndmask_b32 v0, v2, v1, vcc' 'v_min_u32 v0, v1, v2' --prove
    --ignore vcc
  status: 0
  keys: [.complexity, .counterexample, .differences, .equivalent, .identical, .places, .proved, .reason, .values,
    places.counterexample, places.name, places.proved, places.reason, places.values, places.where]
- python: |
    >>> from analyzer.expr import compare, equivalent, evaluate, literal, parse, register
    >>> from analyzer.prove import prove
    >>> v0 = register("v0", "i32")
    >>> offset = 2 * (literal(1) + 2) - v0
    >>> print(offset)
    Subtract(Multiply(2:I, Add(1:I, 2:I)I)I, v0:I)I
    >>> offset.complexity, evaluate(offset, {"v0": 10})
    (8, -4)
    >>> equivalent(offset, parse("(2 + 1) * 2 - v0:I"))
    True
    >>> compare(v0 + 1, v0 - 1).difference().reason
    '...'
    >>> prove(offset, 6 - v0).proved
    True
