"""Short inputs that a careless reader would take for ever over, or overflow its stack on."""


def nest(pattern, depth, inner):
    before, after = pattern.split("#")
    return before * depth + inner + after * depth


def chain(pattern, count, separator="\n"):
    """`{this}` and `{last}` number each link and the one before it."""
    return separator.join(
        pattern.replace("{this}", str(n + 1)).replace("{last}", str(n)) for n in range(count)
    )


def scalar(body, before=""):
    return f"{before}\n@instruction s_add_u32\n{body}"


def rule(body):
    return f".decl r(X: number)\nr(X) :- {body}."


FIRST = "@function f0(x)\nreturn x\n"
SHAPES = {
    "pseudocode": {
        "views of slices": scalar("D0.u32 = " + nest("#.u32[31 : 0]", 200, "S0")),
        "reversed slices of slices": scalar("D0.u32 = " + nest("#[0 : 31]", 300, "S0")),
        "ranges of ranges": scalar("D0.u32 = " + nest("within(#, 0U, 1U)", 60, "S0.u32")),
        "a long list": scalar(f"D0.u32 = within(S0.u32, [{chain('{this}U', 20_000, ',')}])"),
        "loads of loads": f"@instruction buffer_load_dword\nVDATA.b32 = {nest('MEM[#].u32', 60, '0')}",
        "an assigned slice": scalar(nest("#.u32[31 : 0]", 200, "D0") + " += 1"),
        "chained assignment": scalar("a = " * 990 + "S0.u32; D0.u32 = a"),
        "a chain of locals": scalar("a = S0.u32;" + "a = a * a + S1.u32;" * 4000 + "D0.u32 = a"),
        "a deep sum": scalar("D0.u32 = S0.u32" + " * S1.u32 + 1U" * 990),
        "deep conditions": scalar(nest("if S0.u32 > S1.u32 then # endif", 490, "D0.u32 = 1U")),
        "deep loops": scalar(nest("for i in 0 : 1 do # endfor", 490, "D0.u32 = 1U")),
        "many arms": scalar(f"if SCC then {chain('elsif S0 == {this} then D0 = {last}', 1000)} endif"),
        "deep functions": scalar(
            "D0.u32 = f19(S0.u32)",
            FIRST + chain("@function f{this}(x)\nreturn " + nest("~#", 990, "f{last}(x)"), 19),
        ),
        "branching functions": scalar(
            "D0.u32 = f19(S0.u32)",
            FIRST + chain("@function f{this}(x)\nreturn " + nest("f{last}(# * x)", 4, "x"), 19),
        ),
        "functions of many types": scalar(
            "D0.u32 = f19(S0[0])",
            FIRST + chain("@function f{this}(x)\nreturn f{last}({ x, 1'1U })[0] + f{last}({ x, x })[0]", 19),
        ),
        "lambdas in lambdas": scalar(nest("f = lambda(x) (#; return f(x))", 300, "y = 1") + "; D0 = f(1)"),
        "a huge power": scalar("D0.u32 = 2 ** 2147483647 + (1 << 2147483647) + S0[2147483647]"),
        "a huge array": scalar("declare a : 4096'B[9999]; a[S0.u32] = 1; D0.u32 = a[S1.u32].u32"),
        "a huge variable": scalar("declare a : 9999'B; a = 1; { a, a, a } = 1; D0.u32 = a.u32"),
        "many spaces": "@instruction s_add_u32" + " " * 200_000 + "x\nD0 = " + " " * 200_000,
        "many parts": "@instruction <*a><b><c><d><e><f><g><h>x\nD0 = 1",
        "many choices": "@instruction s" + "{a,b,c,d,e,f,g}" * 8 + "\nD0 = 1",
    },
    "programs": {
        "remainders": "out = " + nest("lane % (#)", 25, "in0"),
        "quotients": "out = " + nest("(#) / in1", 25, "in0"),
        "views of slices": "out = " + nest("#.u32[31 : 0]", 200, "in0"),
        "an assigned slice": nest("#[31 : 0]", 300, "out") + " += 1",
        "deep conditions": nest("if in0 > lane then # endif", 490, "out = 1U"),
        "a deep sum": "out = in0" + " + lane" * 995,
    },
    "rules": {
        "backtracking": rule(f'X = 1, match("(a|aa|a?)+(a*)*\\\\1b", "{"a" * 200}")'),
        "computed backtracking": rule(f'X = 1, P = cat("(a|a)*", "[bc]"), T = "{"a" * 200}", match(P, T)'),
        "a deep pattern": rule(f'X = 1, match("{nest("(#)", 30_000, "a")}", "a")'),
        "a repeated pattern": rule('X = 1, match("((a{60000}){60000}){60000}", "a")'),
        "a long sum": rule("X = 1" + " + 1" * 20_000),
        "nested aggregates": rule("X = " + nest("count : { place(_), 0 < # }", 45, "1")),
        "a chain of relations": ".decl r0()\nr0().\n"
        + chain(".decl r{this}()\nr{this}() :- r{last}().", 150),
        "a chain of types": ".type T0 <: number\n" + chain(".type T{this} <: T{last}", 1000),
        "a wide relation": f".decl r({chain('C{this}: number', 3000, ',')})\nr({chain('1', 3000, ',')}).",
        "an open comment": "/* " * 100_000,
        "an open string": '"\\' * 100_000,
    },
    "assembly": {
        "doubling symbols": chain(".set s_{this}, s_{last} + s_{last}", 90) + "\ns_0: s_mov_b32 s0, s_90",
        "a chain of symbols": "s_mov_b32 s0, a0\n" + chain("a{last} = a{this}", 30_000) + "\na30000 = 1",
        "empty repeats": nest(".rept 1000000\n#\n.endr", 4, ""),
        "a huge shift": "s_mov_b32 s0, 1 << (1 << 62)",
        "huge padding": "s_nop 0\n.p2align 31\ns_nop 0\n.fill 1<<40, 8, 0",
        "deep modifiers": "v_add_f32 v0, v1, " + nest("neg(#)", 15_000, "v2"),
        "deep lists": "v_mov_b32 v0, " + nest("[#]", 30_000, "v2"),
        "deep conditions": nest(".if 1\n#\n.endif", 30_000, "s_endpgm"),
        "many spaces": "s_mov_b32 s0" + " " * 90_000 + "x y",
        "open comments": "/* " * 30_000 + "\n" + '"\\' * 30_000,
        "aliases": "s_endpgm\n.amdgpu_metadata\na0: &a0 [1]\n"
        + chain("a{this}: &a{this} [*a{last}, *a{last}]", 60)
        + "\n.end_amdgpu_metadata",
        "an endless include": '.include "/dev/zero"',
    },
    "expressions": {
        "many signs": "-" * 200_000 + "a",
        "open comments": "{x " * 200_000,
        "a huge exponent": "1e99999999999 + 1e-99999999999f",
        "a huge shift": "1ll << 4000000000000ll",
        "a huge register": "v[0:99999999999]:I + 1",
    },
    "fact_files": {
        "a huge number": "a\t" + "9" * 1_000_000 + "\tb",
        "a huge hexadecimal number": "a\t0x" + "f" * 100_000 + "\tb",
        "apostrophes": "Name,Cost,Note\n" + "'" * 100_000 + "a,1,b",
    },
    "isa_xml": {
        "deep elements": f"<Spec>{nest('<a>#</a>', 100_000, '')}</Spec>",
        "entities": '<!DOCTYPE Spec [<!ENTITY a0 "x">'
        + chain('<!ENTITY a{this} "&a{last};&a{last};">', 60)
        + "]><Spec>&a60;</Spec>",
        "open comments": "<!-- " * 100_000,
    },
}
