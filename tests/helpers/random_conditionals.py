"""Seeded random programs, each with its meaning as plain Python that owes nothing to the product."""

import operator
import random
from typing import NamedTuple

ONES = 2**32 - 1
MODES = ["branch", "exec", "branch-and-exec"]
CONFIGURATIONS = [("cdna3", 64), ("cdna4", 64)] + [
    (target, wave) for target in ("rdna3", "rdna3.5", "rdna4") for wave in (32, 64)
]
INPUTS = 3

ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a // b if b else 0,
    "%": lambda a, b: a % b if b else 0,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": lambda a, b: a << min(b, 32),
    ">>": lambda a, b: a >> min(b, 32),
}
TESTS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Piece(NamedTuple):
    text: str
    meaning: object


def signed(value):
    return value - 2**32 * (value >> 31)


def signed_quotient(a, b):
    a, b = signed(a), signed(b)
    return (abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else 0) & ONES


def number(rng, depth):
    if depth <= 0 or rng.random() < 0.15:
        if rng.random() < 0.65:
            name = rng.choice(["lane", "out", "kept", *(f"in{n}" for n in range(INPUTS))])
            return Piece(name, lambda lane: lane[name])
        value = rng.choice([0, 1, 2, 3, 7, 16, 31, 32, 65, 1000, 2**31, ONES, rng.getrandbits(32)])
        return Piece(f"{value}U", lambda lane: value)
    (a, left), (b, right) = number(rng, depth - 1), number(rng, depth - 1)
    if rng.random() < 0.7:
        symbol = rng.choice(list(ARITHMETIC))
        return Piece(f"({a} {symbol} {b})", lambda lane: ARITHMETIC[symbol](left(lane), right(lane)) & ONES)
    (c, holds), low, small = truth(rng, depth - 1), rng.randrange(24), rng.randrange(6)
    return Piece(
        *rng.choice(
            [
                (f"(~{a})", lambda lane: left(lane) ^ ONES),
                (f"(-{a})", lambda lane: -left(lane) & ONES),
                (f"({c} ? {a} : {b})", lambda lane: left(lane) if holds(lane) else right(lane)),
                (f"32'U({c})", lambda lane: int(holds(lane))),
                (f"({a})[{low + 7} : {low}].u32", lambda lane: left(lane) >> low & 255),
                (
                    f"{{ ({a})[15 : 0], ({b})[15 : 0] }}",
                    lambda lane: left(lane) << 16 & ONES | right(lane) & 65535,
                ),
                (f"({a} ** {small}U)", lambda lane: pow(left(lane), small, 2**32)),
                (f"32'U(32'I({a}) >> {low}U)", lambda lane: signed(left(lane)) >> low & ONES),
                (f"32'U(32'I({a}) / 32'I({b}))", lambda lane: signed_quotient(left(lane), right(lane))),
            ]
        )
    )


def truth(rng, depth):
    if depth > 0 and rng.random() < 0.3:
        (a, left), (b, right) = truth(rng, depth - 1), truth(rng, depth - 1)
        return Piece(
            *rng.choice(
                [
                    (f"({a} && {b})", lambda lane: left(lane) and right(lane)),
                    (f"({a} || {b})", lambda lane: left(lane) or right(lane)),
                    (f"(!{a})", lambda lane: not left(lane)),
                    (f"({a} != {b})", lambda lane: left(lane) != right(lane)),
                ]
            )
        )
    (a, left), (b, right), symbol = number(rng, depth), number(rng, depth - 1), rng.choice(list(TESTS))
    return Piece(f"({a} {symbol} {b})", lambda lane: TESTS[symbol](left(lane), right(lane)))


def block(rng, depth, mode):
    """Its meaning takes the active lanes of one wave."""
    parts = [statement(rng, depth, mode) for _ in range(rng.randint(1, 2))]
    return Piece(
        ";\n".join(part.text for part in parts), lambda lanes: [part.meaning(lanes) for part in parts]
    )


def statement(rng, depth, mode):
    if depth == 0 or rng.random() < 0.3:
        name, (text, value) = rng.choice(["out", "out", "kept"]), number(rng, 2)
        return Piece(f"{name} = {text}", lambda lanes: [lane.update({name: value(lane)}) for lane in lanes])
    own = rng.choice(MODES) if rng.random() < 0.3 else None
    mode = own or mode
    test, then = truth(rng, 2), block(rng, depth - 1, mode)
    otherwise = block(rng, depth - 1, mode) if rng.random() < 0.6 else None

    def run(lanes):
        holds = [test.meaning(lane) for lane in lanes]
        holds = [any(holds)] * len(lanes) if mode == "branch" else holds
        then.meaning([lane for lane, is_true in zip(lanes, holds, strict=True) if is_true])
        if otherwise:
            otherwise.meaning([lane for lane, is_true in zip(lanes, holds, strict=True) if not is_true])

    text = (
        f"if {test.text} then\n{then.text}\n" + (f"else\n{otherwise.text}\n" if otherwise else "") + "endif"
    )
    return Piece(f"pragma {own.replace('-', '_')} do\n{text}\nendpragma" if own else text, run)


class Case(NamedTuple):
    text: str
    mode: str
    target: str
    wave: int
    meaning: object

    def expected(self, block, inputs):
        """`out` for workgroups of `block` work-items."""
        lanes = [
            {
                "lane": index,
                "out": 0,
                "kept": values[-1],
                **{f"in{n}": value for n, value in enumerate(values)},
            }
            for index, values in enumerate(zip(*(each.tolist() for each in inputs), strict=True))
        ]
        for group in range(0, len(lanes), block):
            for first in range(group, group + block, self.wave):
                self.meaning(lanes[first : min(first + self.wave, group + block)])
        return [lane["out"] for lane in lanes]


def random_case(seed):
    """Any 24 seeds in a row cover every mode, target and wave size."""
    mode, (target, wave) = MODES[seed % 3], CONFIGURATIONS[seed % 8]
    text, meaning = block(random.Random(seed), 3, mode)
    return Case(f"kept = in{INPUTS - 1};\n{text}", mode, target, wave, meaning)
