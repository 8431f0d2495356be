"""The options that commands share, so that each is spelt and explained once."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from analyzer.knowledge.folders import open_knowledge
from analyzer.report.tables import FORMATS

if TYPE_CHECKING:
    from analyzer.authoring.standalone import Standalone
    from analyzer.isa.instruction_set import Isa
    from analyzer.isa.search import IsaSearch

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def one_isa(help: str) -> Decorator:
    def last(context: click.Context, _option: click.Parameter, names: Sequence[str]) -> str | None:
        if len(set(names)) > 1:
            asks = context.info_name in ("query", "why", "repl")
            advice = f"; to ask about another, write {names[0]}.RELATION(...)" * asks
            warn(f"--isa is given more than once, and only the last counts: {names[-1]}{advice}")
        return names[-1] if names else None

    return click.option("--isa", metavar="NAME", multiple=True, callback=last, help=help)


isa = one_isa("The instruction set, such as cdna4 (the default), gfx1150 or gfx942:xnack-.")
semantics = click.option("--semantics", metavar="FILE", help="Take the instructions from this semantics XML.")
isa_xml = click.option("--isa-xml", metavar="FILE", help="Add the facts of AMD's machine-readable ISA.")
facts = click.option(
    "--facts",
    multiple=True,
    metavar="PATH",
    help="Read input relations from a fact file, or a folder of them.",
)
kernel = click.option(
    "--asm", "kernel", metavar="FILE", help="Add the relations of this assembly or code object."
)
rules = click.option("--rules", multiple=True, metavar="FILE", help="Add a rule file; may be repeated.")
compat = click.option("--compat", is_flag=True, help="Give upstream's exact answers, faults included.")
overlays = click.option(
    "--overlay",
    "overlays",
    multiple=True,
    metavar="DIR",
    help="Lay a folder's rules/ and facts/ over the shipped ones; may be repeated.",
)
include = click.option("-I", "--include", multiple=True, metavar="DIR", help="Look here for .include files.")
wave = click.option(
    "--wave", type=click.Choice((32, 64)), help="The wave size of code that does not state it."
)
engine = click.option(
    "--engine",
    type=click.Choice(("native", "pydatalog"), case_sensitive=False),
    default="native",
    help="What evaluates the rules.",
)


def format(*choices: str) -> Decorator:
    """`--format`, with the first choice as its default. With no choices, those of a table."""
    choices = choices or FORMATS
    return click.option(
        "--format", type=click.Choice(choices, case_sensitive=False), default=choices[0], help="How to print."
    )


class IsaOptions(NamedTuple):
    """The arguments of `load_isa`, as the command line gave them."""

    isa: str | None = None
    compat: bool = False
    rules: Sequence[str] = ()
    overlays: Sequence[str] = ()
    semantics: str | None = None
    engine: str = "native"
    isa_xml: str | None = None
    facts: Sequence[str] = ()

    def load(self, kernel: str | None = None) -> Isa:
        from analyzer.isa.loading import load_isa

        if kernel is not None:
            from analyzer.authoring.kernel_view import KernelView
            from analyzer.kernel import load_kernel

            code = load_kernel(kernel, self.isa, overlays=self.overlays, tolerant=True)
            warn(*code.module.problems)
            return KernelView(self._replace(isa=code.target.id).load(), code)
        loaded = load_isa(*self)
        warn(*loaded.warnings)
        return loaded

    def answering(self, query: str | None, kernel: str | None = None) -> Isa | Standalone:
        """No target is loaded if none was chosen, and neither the rule files nor the query need one."""
        if self.rules and not (self.compat or self.isa or self.semantics or self.isa_xml or kernel):
            from analyzer.authoring.standalone import Standalone, program_alone, relations_in

            facts = [Path(each) for each in self.facts]
            program = program_alone(self.rules, facts, open_knowledge(self.overlays))
            if program and (query is None or program.relations.keys() >= {*relations_in(program, query)}):
                alone = Standalone(program, facts, self.engine)
                warn(*alone.warnings)
                return alone
        return self.load(kernel)

    def search(self) -> IsaSearch:
        """The chosen instruction set or, if none was chosen, every target: derived ones last."""
        from analyzer.isa.search import IsaSearch
        from analyzer.isa.targets import all_targets

        if (self.isa, self.semantics, self.isa_xml) != (None, None, None) or self.facts:
            return IsaSearch([self.load])
        targets = sorted(all_targets(open_knowledge(self.overlays)), key=lambda target: bool(target.base))
        return IsaSearch([self._replace(isa=target.name).load for target in targets])


def together(*options: Decorator) -> Decorator:
    """Adds the options, in this order."""
    return lambda function: functools.reduce(lambda inner, option: option(inner), reversed(options), function)


def gathered(name: str, kind: Any, *options: Decorator) -> Decorator:
    """Adds the options. The command gets them as one argument `name`, a named tuple of `kind`."""

    def gather(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def command(*arguments: Any, **named: Any) -> None:
            named[name] = kind(**{field: named.pop(field) for field in kind._fields if field in named})
            function(*arguments, **named)

        return command

    return together(*options, gather)


# These options, as the argument `source`.
source = functools.partial(gathered, "source", IsaOptions)
isa_options = source(isa, semantics, isa_xml, facts, rules, overlays, compat, engine)


def warn(*messages: object) -> None:
    for message in messages:
        click.echo(f"warning: {message}", err=True)
