"""The behaviours of one side of a diff."""

from __future__ import annotations

from collections.abc import Collection

from analyzer.isa.behaviours.flattening import Flattener, Missing, Subject
from analyzer.isa.instruction_set import Isa
from analyzer.terms import term as t
from analyzer.terms.flatten import Flat
from analyzer.terms.normal import roots
from analyzer.terms.term import Op, Term


class Side(Flattener):
    """The subjects of one instruction set."""

    def __init__(self, isa: Isa, flattened: dict[object, Flat | Missing]) -> None:
        super().__init__(isa.semantics, flattened)
        self.isa = isa
        self.subjects: dict[str, Subject] = {}
        for mnemonic in isa.mnemonics:
            formed = [Subject(mnemonic, variant) for variant in isa.facts.exporter.variants(mnemonic)]
            self.subjects.update((each.name, each) for each in formed or [Subject(mnemonic, None)])

    def behaviour(
        self, subject: Subject, against: Subject | None = None, aside: Collection[str] = ()
    ) -> Flat | Missing:
        flat = super().behaviour(subject, against, aside)
        if isinstance(flat, Missing) and flat.is_mistake:
            # Exporting the trees raises what is the user's to mend, and lets one bad tree of a file pass.
            self.isa.facts.rows("no_tree")
        return flat


def helpers_called(flat: Flat, known: dict[Term, frozenset[str]]) -> frozenset[str]:
    """`known` keeps the answers for terms, from one call to the next."""
    for term in t.in_order(roots(flat), known.__contains__):
        if term not in known:
            own = frozenset({term.value.name} if term.op is Op.CALL else ())
            known[term] = own.union(*[known[each] for each in term.args])
    return frozenset(effect.name for effect in flat.effects).union(*[known[root] for root in roots(flat)])
