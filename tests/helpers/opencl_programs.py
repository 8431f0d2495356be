"""A program of conditionals as OpenCL C, for clang to compile."""

from analyzer.codegen.program import Assignment
from analyzer.trees.nodes import Kind
from analyzer.trees.types import constant, type_of

_SYMBOLS = {
    Kind.ADD: "+",
    Kind.SUB: "-",
    Kind.MUL: "*",
    Kind.AND: "&",
    Kind.OR: "|",
    Kind.XOR: "^",
    Kind.LAND: "&&",
    Kind.LOR: "||",
    Kind.EQ: "==",
    Kind.NE: "!=",
    Kind.UNORD_NE: "!=",
    Kind.LT: "<",
    Kind.LE: "<=",
    Kind.GT: ">",
    Kind.GE: ">=",
}
_FORMS = {
    Kind.DIV: "quotient({0}, {1})",
    Kind.MOD: "rest({0}, {1})",
    Kind.POW: "power({0}, {1})",
    Kind.SHL: "left({0}, {1})",
    Kind.SHR: "right({0}, {1})",
    Kind.ARRAYSLICESIZE: "right({0}, {1})",
    Kind.BITNEG: "~{0}",
    Kind.BOOLNEG: "!{0}",
    Kind.UMINUS: "-{0}",
    Kind.CAST: "{0}",
    Kind.TERNARY: "{0} ? {1} : {2}",
    Kind.BITCAT: "{0} << 16 | {1}",
}
_HELPERS = """
#define PLAIN static inline __attribute__((overloadable, always_inline))
PLAIN uint quotient(uint a, uint b) { return b ? a / b : 0; }
PLAIN int quotient(int a, int b) { return b ? a / b : 0; }
PLAIN uint rest(uint a, uint b) { return b ? a % b : 0; }
PLAIN uint left(uint a, uint b) { return b < 32 ? a << b : 0; }
PLAIN uint right(uint a, uint b) { return b < 32 ? a >> b : 0; }
PLAIN int right(int a, uint b) { return a >> (b < 32 ? b : 31); }
PLAIN uint power(uint a, uint b) { uint r = 1; for (; b; b >>= 1, a *= a) if (b & 1) r *= a; return r; }
"""


def _expression(node):
    """Of the kinds that random_conditionals.py draws."""
    type, parts = type_of(node), [_expression(each) for each in node.children]
    if node.kind in (Kind.ID, Kind.LIT):
        text = node.value if node.kind is Kind.ID else str(constant(node))
    elif node.kind in (Kind.SHL, Kind.SHR, Kind.ARRAYSLICESIZE):
        text = _FORMS[node.kind].format(parts[0], f"(uint){parts[1]}")
    else:
        text = (
            _FORMS[node.kind].format(*parts)
            if node.kind in _FORMS
            else f" {_SYMBOLS[node.kind]} ".join(parts)
        )
    return f"(({'int' if type.is_signed else 'uint'})({text}){f' & {2**type.bits - 1}u' * (type.bits < 32)})"


def _statements(statements, mode):
    for each in statements or ():
        if isinstance(each, Assignment):
            yield f"{each.name} = {_expression(each.value)};"
            continue
        test = _expression(each.test)
        yield f"if ({f'__builtin_amdgcn_ballot_w64({test})' if (each.mode or mode) == 'branch' else test}) {{"
        yield from (*_statements(each.then, mode), "} else {", *_statements(each.otherwise, mode), "}")


def as_opencl(program, mode):
    """With the arguments of a generated kernel. It too reads the size of its workgroup at run time."""
    inputs = [f"in{number}" for number in range(program.inputs)]
    buffers = ["__global uint *result", *(f"__global const uint *{name}s" for name in inputs)]
    lines = [
        f"__kernel void conditional({', '.join(buffers)}) {{",
        "uint lane = __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x();",
        "lane += __builtin_amdgcn_workitem_id_x();",
        *(f"uint {name} = {name}s[lane];" for name in inputs),
        *(f"uint {name} = 0;" for name in program.variables),
        *_statements(program.statements, mode),
        "result[lane] = out;\n}",
    ]
    return _HELPERS + "\n".join(lines)
