"""What an instruction set's facts are made from, and in which groups."""

from pathlib import Path
from typing import NamedTuple

from analyzer.isa.targets import Target
from analyzer.knowledge.folders import Knowledge

# What is made together. Warnings and `nodes` are kept like relations, but rules do not see them.
GROUPS = {
    "names": ("target", "target_family", "instruction", "alias", "warnings"),
    "forms": ("variant", "variant_form", "variant_flavour", "variant_encoding", "variant_wave"),
    "operands": ("variant_operand", "operand_kind", "operand_fixed"),
    "modifiers": ("variant_modifier",),
    "codes": ("variant_code",),
    "behaviours": (
        *("behaviour", "exchanged_behaviour", "fixed_behaviour"),
        *("behaviour_term", "behaviour_operand", "behaviour_bits"),
    ),
    "trees": (
        *(
            "tree",
            "no_tree",
            "model",
            "text_origin",
            "variant_tree",
            "variant_issue",
            "nodes",
            "tree_warnings",
        ),
        *("node", "child", "id", "lit", "callee", "operand_node", "node_type"),
    ),
}


class Origin(NamedTuple):
    """All that the facts depend on. Without forms, the target only lends a semantics file its functions."""

    target: Target
    knowledge: Knowledge
    compat: bool = False
    semantics: Path | None = None
    has_forms: bool = True
    only: tuple[str, ...] | None = None  # The mnemonics whose trees are made, if not all.
