"""Which rule files make up an instruction set, and which the checks."""

from pathlib import Path

from analyzer.knowledge.folders import SHIPPED, Knowledge

# Components alone, so they bring no relations of their own to a program.
EQUIVALENCE_FILES = [SHIPPED / "rules/expr" / name for name in ("term_classes.dl", "flattened_laws.dl")]


def rule_files(knowledge: Knowledge, compat: bool = False, has_trees: bool = True) -> list[Path]:
    """The declarations and rules of an instruction set. Upstream's are there too, under their own names."""
    own = "compat/isa_answers" if compat else "isa/*" if has_trees else "isa_xml/*"
    left_out = ("isa_answers", *(() if own == "isa/*" else ("isa_differences",)))
    upstream = [path for path in knowledge.files("rules/compat/isa_*.dl") if path.stem not in left_out]
    declarations = [SHIPPED / "facts" / name for name in ("sema.dl", "isa.dl")]
    shared = EQUIVALENCE_FILES if own == "isa/*" else []
    return [*declarations, *shared, *knowledge.files(f"rules/{own}.dl"), *upstream]


def check_rule_files(knowledge: Knowledge) -> list[Path]:
    """The declarations of a kernel's relations, and the checks."""
    in_folders, loose = knowledge.files("rules/checks/[!.]*/*.dl"), knowledge.files("rules/checks/*.dl")
    return [SHIPPED / "facts" / "kernel.dl", *in_folders, *loose]


def sanitizer_rule_files(knowledge: Knowledge) -> list[Path]:
    """The declarations of a kernel's and a run's relations, and the rules that judge a run."""
    patterns = (
        "checks/lib/*",
        "checks/unread-code/*",
        "checks/unreviewed-target/*",
        "sanitizer/[!.]*/*",
        "sanitizer/*",
    )
    found = [path for pattern in patterns for path in knowledge.files(f"rules/{pattern}.dl")]
    return [SHIPPED / "facts" / "kernel.dl", SHIPPED / "facts" / "run.dl", *found]


def tuning_rule_files(knowledge: Knowledge) -> list[Path]:
    """The declarations of a kernel's relations, the library that the checks share, and rules/tuning/."""
    declarations = [SHIPPED / "facts" / name for name in ("kernel.dl", "tuning.dl")]
    return [*declarations, *knowledge.files("rules/checks/lib/*.dl"), *knowledge.files("rules/tuning/*.dl")]


def repair_rule_files(knowledge: Knowledge) -> list[Path]:
    """What `fix` adds to the checks."""
    return knowledge.files("rules/repair/*.dl")


def comparison_rule_files(knowledge: Knowledge) -> list[Path]:
    """The laws by which the values of two kernels are equal."""
    patterns = ("*classes", "flattened_laws", "kernels/*")
    found = [path for pattern in patterns for path in knowledge.files(f"rules/expr/{pattern}.dl")]
    return [SHIPPED / "facts" / "expr" / "terms.dl", *found]
