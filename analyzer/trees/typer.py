"""Types the statements of a tree whose operands are bound. See docs/reference/bound-trees.md."""

from __future__ import annotations

from analyzer.trees.expressions import B32, Environment, ExpressionTyper
from analyzer.trees.nodes import I32, I64, Kind, Node, Type, assign, identifier, sequence
from analyzer.trees.types import (
    MAX_ARRAY_BITS,
    MAX_VALUE_BITS,
    TOO_DEEP,
    TreeError,
    condition,
    constant,
    convert,
    integer,
    type_of,
    within_limits,
)

SATURATING = "saturating"
MAX_CALL_DEPTH = 20

_SUBSCRIPTS = frozenset({Kind.ARRAYDEREF, Kind.ARRAYSLICE, Kind.ARRAYSLICESIZE})


def type_body(body: Node, environment: Environment, lenient: bool = False) -> Node:
    try:
        return _Typer(body, environment, lenient).block(body)
    except RecursionError:  # A function is typed from within its call, before any depth is known.
        raise TreeError(TOO_DEEP, body) from None


def type_function(
    function: Node, arguments: tuple[Type, ...], environment: Environment, lenient: bool
) -> Node:
    """The `lambda` for arguments of these types. Its type is that of its first `return`."""
    return _Typer(function, environment, lenient).function(function, arguments)


class _Typer(ExpressionTyper):
    def __init__(self, whole: Node, environment: Environment, lenient: bool) -> None:
        super().__init__(environment, lenient)
        self.whole = whole
        self.specialised: dict[tuple[Node, tuple[Type, ...]], Node] = {}
        self.call_depth = 0
        self.returned: Type | None = None
        self.in_function = False
        self.loops = 0

    def function(self, node: Node, arguments: tuple[Type, ...]) -> Node:
        *names, body = node.children
        if len(names) != len(arguments):
            return node  # The caller reports the wrong count, at the call.
        self.in_function = True
        parameters = [self.new_local(name.value, type) for name, type in zip(names, arguments, strict=True)]
        typed = self.block(body if body.kind is Kind.SEQ else Node(Kind.RETURN, (body,)))
        return Node(Kind.LAMBDA, (*parameters, typed), "", self.returned)

    def local_function(self, node: Node, arguments: tuple[Type, ...]) -> Node | None:
        if not (function := self.functions.get(node.value)):
            return None
        if self.call_depth == MAX_CALL_DEPTH:
            raise TreeError(f"{node.value} calls itself, or calls nest over {MAX_CALL_DEPTH} deep", node)
        if (function, arguments) not in self.specialised:
            inner = _Typer(function, self.environment, self.lenient)
            inner.functions, inner.specialised = dict(self.functions), self.specialised
            inner.call_depth = self.call_depth + 1
            self.specialised[function, arguments] = inner.function(function, arguments)
        return self.specialised[function, arguments]

    def new_local(self, name: str, type: Type) -> Node:
        # A body bound twice has two sets of locals, which may differ in type.
        self.locals[name] = identifier(f"exact_{name}" if self.exact else name, type)
        return self.locals[name]

    def block(self, node: Node) -> Node:
        return within_limits(sequence(*self.statements(node)), node)

    def statements(self, node: Node) -> list[Node]:
        match node.kind, node.children:
            case Kind.SEQ, parts if not node.value:
                return [typed for part in parts for typed in self.statements(part)]
            case Kind.ASSIGN, (target, value) if value.kind is Kind.LAMBDA:
                self.functions[target.value] = value
            case Kind.ASSIGN, (target, value):
                return self.assignment(target, self.value(value))
            case Kind.IF, parts:
                return self.conditional(parts)
            case Kind.FOR, (start, test, step, body):
                return [self.counted_loop(start, test, step, body)]
            case Kind.WHILE, (test, body):
                return [Node(Kind.WHILE, (condition(self.value(test)), self.loop_body(body)))]
            case Kind.BREAK | Kind.CONTINUE, _ if self.loops:
                return [Node(node.kind)]
            case Kind.RETURN, (value,) if self.in_function:
                result = self.value(value)
                self.returned = self.returned or result.type
                return [Node(Kind.RETURN, (convert(result, self.returned or B32),))]
            case Kind.BREAK | Kind.CONTINUE | Kind.RETURN, _:
                where = "function" if node.kind is Kind.RETURN else "loop"
                raise TreeError(f"{node.kind.name.lower()} is outside any {where}", node)
            case Kind.PRAGMA, (name, body):
                return (
                    self.saturating(body)
                    if name.value == SATURATING
                    else [Node(Kind.PRAGMA, (name, self.block(body)))]
                )
            case Kind.DECLARE, (name, *_) if name.value not in self.environment.state:
                declared = name.type if name.type and name.type.bits else B32
                if declared.bits > MAX_VALUE_BITS or declared.bits * declared.length > MAX_ARRAY_BITS:
                    cause = f"a value has at most {MAX_VALUE_BITS:,} bits, and an array {MAX_ARRAY_BITS:,}"
                    raise TreeError(cause, node)
                self.new_local(name.value, declared._replace(xml=""))
            case Kind.DECLARE | Kind.COMMENT | Kind.EVAL, _:
                pass
            case Kind.SEQ | Kind.SWITCH | Kind.CASE | Kind.DEFAULT, _:
                raise TreeError(f"the meaning of the statement {node.value or node.kind} is not known", node)
            case _:
                return [self.expression(node)]
        return []

    def conditional(self, parts: tuple[Node, ...]) -> list[Node]:
        """Arms that this variant can never take are left out."""
        typed: list[Node] = []
        otherwise = parts[-1] if len(parts) % 2 else None
        for test, body in zip(parts[::2], parts[1::2], strict=False):
            test = condition(self.value(test))
            if constant(test) == 1:
                otherwise = body
                break
            if constant(test) is None:
                typed += [test, self.block(body)]
        if not typed:
            return self.statements(otherwise) if otherwise else []
        return [Node(Kind.IF, (*typed, self.block(otherwise)) if otherwise else tuple(typed))]

    def counted_loop(self, start: Node, test: Node, step: Node, body: Node) -> Node:
        if start.kind is Kind.ASSIGN and start.children[0].kind is Kind.ID:
            # AMD's text declares counters too narrow to pass their last value.
            self.new_local(start.children[0].value, I32)
        return Node(
            Kind.FOR,
            (self.single(start), condition(self.value(test)), self.single(step), self.loop_body(body)),
        )

    def single(self, node: Node) -> Node:
        statements = self.statements(node)
        return statements[0] if len(statements) == 1 else sequence(*statements)

    def loop_body(self, body: Node) -> Node:
        self.loops += 1
        typed = self.block(body)
        self.loops -= 1
        return typed

    def saturating(self, body: Node) -> list[Node]:
        outer, self.exact = dict(self.locals), True
        typed = self.statements(body)
        self.locals, self.exact = outer, False
        return typed

    def assignment(self, target: Node, value: Node) -> list[Node]:
        if target.kind is Kind.BITCAT:
            return self.split_assignment(target, value)
        if target.kind is Kind.ID and self.is_new(target):
            # A running sum must not wrap before it reaches the result.
            is_sum = self.exact and type_of(value).base in ("U", "I") and type_of(value).bits == 32
            self.new_local(target.value, I64 if is_sum else type_of(value))
        place = self.place(target)
        if target.kind is Kind.CAST:
            value = self.narrowed(value, type_of(target))
        return [assign(place, convert(value, type_of(place)))]

    def split_assignment(self, target: Node, value: Node) -> list[Node]:
        places = [self.place(part) for part in reversed(target.children)]
        bits = sum(type_of(place).bits for place in places)
        whole = self.new_local(f"joined{bits}", Type("B", bits))
        statements, start = [assign(whole, convert(value, type_of(whole)))], 0
        for place in places:
            count = type_of(place).bits
            part = Node(Kind.ARRAYSLICESIZE, (whole, integer(start), integer(count)), "", Type("B", count))
            statements.append(assign(place, convert(part, type_of(place))))
            start += count
        return statements

    def is_new(self, name: Node) -> bool:
        return (
            name.kind is Kind.ID
            and name.value not in self.locals
            and name.value not in self.environment.state
        )

    def place(self, node: Node) -> Node:
        """Storage, or some of its bits, perhaps under one cast of the same size."""
        if node.kind is Kind.CAST:
            return self.viewed(node.children[0], type_of(node))
        if node.kind in _SUBSCRIPTS:
            if access := self.access(node, None):
                return access
            base = node.children[0]
            if self.is_new(base.uncast):
                self.new_local(base.uncast.value, Type("B", self.bits_used(base.uncast)))
            holder = self.place(base if base.uncast.kind in _SUBSCRIPTS else base.uncast)
            if node.kind is Kind.ARRAYDEREF:
                return self.assignable(self.indexed(holder, self.index(node.children[1])), node)
            return self.assignable(self.slice(node, holder), node)
        if self.is_new(node):
            self.new_local(node.value, B32)
        return self.assignable(self.expression(node), node)

    def viewed(self, node: Node, type: Type) -> Node:
        if access := self.access(node, type):
            return access
        if self.is_new(node):
            self.new_local(
                node.value,
                type if self.bits_used(node) <= max(32, type.bits) else Type("B", self.bits_used(node)),
            )
        place = self.place(node)
        place = place.children[0] if place.kind is Kind.CAST else place
        if type.bits > type_of(place).bits:
            return place
        if type.bits < type_of(place).bits:
            place = Node(
                Kind.ARRAYSLICESIZE, (place, integer(0), integer(type.bits)), "", Type("U", type.bits)
            )
        return place if place.type == type else Node(Kind.CAST, (place,), "", type)

    def assignable(self, place: Node, written: Node) -> Node:
        is_storage = place.kind in (Kind.ID, Kind.INSTOPERAND) and place.value != "laneId"
        if not is_storage and place.kind not in _SUBSCRIPTS:
            raise TreeError("this cannot be assigned to", written)
        return place

    def bits_used(self, name: Node) -> int:
        """The size of an undeclared local first assigned in parts: whole registers that hold them all."""
        highest = 0
        for node in self.whole.walk():
            if node.kind in _SUBSCRIPTS and node.children[0].uncast is name:
                first = node.children[1]
                highest = max(highest, (constant(self.value(first)) or 0) if first.kind is Kind.LIT else 63)
        return min(highest // 32 * 32 + 32, 1024)
