"""Seeded programs that are stratified, safe and finite, and use most of the language."""

import random

from analyzer.datalog import Program

WORDS = ["", "a", "ab", "b", 'q"', "é"]


def random_program(seed):
    """A program, its inputs, and its text."""
    generator = Generator(random.Random(seed))
    text = generator.text()
    return Program.parse(text), generator.inputs, text


class Generator:
    def __init__(self, rng):
        self.rng = rng
        self.inputs = {}
        self.types = {}
        self.levels = {}
        self.count = 0

    def text(self):
        rng, lines = self.rng, []
        for number in range(9):
            name, level = f"r{number}", number // 3
            self.types[name] = rng.choices(["number", "symbol"], [4, 1], k=rng.choice([0, 1, 1, 2, 2, 2, 3]))
            self.levels[name] = level
            columns = ", ".join(f"C{column}: {type}" for column, type in enumerate(self.types[name]))
            lines.append(f".decl {name}({columns})")
            if level == 0 or rng.random() < 0.3:
                lines.append(f".input {name}")
                self.inputs[name] = [
                    tuple(map(self.value, self.types[name])) for _ in range(rng.randrange(9))
                ]
        lines += [
            self.rule(name) for name in self.types for _ in range(rng.randint(0, 1 + 2 * self.levels[name]))
        ]
        lines += self.lattice()
        rng.shuffle(lines)
        return "\n".join(lines)

    def lattice(self):
        keep, step = self.rng.choice([("min", "D + W"), ("max", "min(D + W, 9)"), ("max", "D - W")])
        self.inputs["road"] = [tuple(self.rng.randrange(4) for _ in range(3)) for _ in range(7)]
        return [
            ".decl road(A: number, B: number, W: number) .input road",
            f".decl best(A: number, B: number, D: number) keep {keep}",
            "best(A, B, W) :- road(A, B, W).",
            f"best(A, C, {step}) :- best(A, B, D), road(B, C, W).",
        ]

    def value(self, type):
        return self.rng.randint(-1, 3) if type == "number" else self.rng.choice(WORDS)

    def constant(self, type):
        value = self.value(type)
        return str(value) if type == "number" else '"' + value.replace('"', '\\"') + '"'

    def fresh(self, type, bound):
        self.count += 1
        bound[f"X{self.count}"] = type
        return f"X{self.count}"

    def known(self, type, bound):
        names = [name for name in bound if bound[name] == type]
        return self.rng.choice(names) if names and self.rng.random() < 0.85 else self.constant(type)

    def expression(self, type, bound):
        """Its value is in a finite set, so recursion through it ends."""
        a, b = self.known(type, bound), self.known(type, bound)
        if type == "symbol":
            return self.rng.choice(
                [f"substr(cat({a}, {b}), 1, 2)", f"to_string({self.known('number', bound)})"]
            )
        operator = self.rng.choice(["+", "-", "*", "band", "bor", "bxor"])
        return self.rng.choice(
            [
                f"({a} {operator} {b}) % 4",
                f"max({a}, {b}) / 2",
                f"({a} bshl 40) bshr 41",
                f"{a} / ({b} * {b} + 1)",
                f"strlen({self.known('symbol', bound)})",
                f"range(-1, min({a}, 2))",
            ]
        )

    def atom(self, level, bound, binds=True):
        name = self.rng.choice([name for name in self.types if self.levels[name] <= level])
        before, arguments = dict(bound), []
        for type in self.types[name]:
            chance = self.rng.random()
            if chance < 0.15:
                arguments.append("_")
            elif chance < 0.6 and binds:
                arguments.append(self.fresh(type, bound))
            elif chance < 0.7 and type == "number":
                arguments.append(f"{self.known(type, before)} {self.rng.choice('+-')} 1")
            else:
                arguments.append(self.known(type, bound))
        return f"{name}({', '.join(arguments)})"

    def filter(self, level, bound):
        rng, chance = self.rng, self.rng.random()
        if chance < 0.35 and level:
            return "!" + self.atom(level - 1, bound, binds=False)
        if chance < 0.5:
            test = rng.choice(['match("a.*"', 'contains("b"', 'starts_with("a"', 'ends_with("b"'])
            return f"{rng.choice(['', '!'])}{test}, {self.known('symbol', bound)})"
        if chance < 0.7:
            return f"({self.filter(level, bound)}; {self.atom(level, dict(bound))})"
        type = rng.choice(["number", "number", "symbol"])
        operator = rng.choice(["=", "!=", "!=", "<", "<=", ">", ">="])
        return f"{self.known(type, bound)} {operator} {self.known(type, bound)}"

    def aggregate(self, level, bound):
        inner = dict(bound)
        body = [self.atom(level - 1, inner) for _ in range(self.rng.randint(1, 2))]
        if self.rng.random() < 0.5:
            body.append(self.filter(level - 1, inner))
        function = self.rng.choice(["count", "sum", "min", "max"])
        target = "" if function == "count" else f"({self.known('number', inner)})"
        return f"{self.fresh('number', bound)} = ({function} {target} : {{ {', '.join(body)} }}) % 5"

    def rule(self, name):
        rng, level, bound = self.rng, self.levels[name], {}
        body = [self.atom(level, bound) for _ in range(rng.choice([0, 1, 1, 2, 2, 3]))]
        if rng.random() < 0.3:
            type = rng.choice(["number", "number", "symbol"])
            value = self.expression(type, bound)
            body.append(f"{self.fresh(type, bound)} = {value}")
        if level and rng.random() < 0.3:
            body.append(self.aggregate(level, bound))
        body += [self.filter(level, bound) for _ in range(rng.choice([0, 0, 1, 2]))]
        rng.shuffle(body)
        head = [
            (self.known if rng.random() < 0.8 else self.expression)(type, bound) for type in self.types[name]
        ]
        return f"{name}({', '.join(head)}){' :- ' if body else ''}{', '.join(body)}."
