"""Makes the engine treat small inputs as it would large ones."""

from analyzer.datalog.engine import demand, native, ordering, relation
from analyzer.datalog.engine.columnar import joins, rounds
from analyzer.datalog.engine.packing import keys

PACKED = [(relation, "LARGE", 0), (native, "PATIENCE", 0)]
MODES = {
    "columns": [*PACKED, (rounds, "_CREDIT", 10**9)],
    "small batches": [*PACKED, (joins, "BATCH", 3), (rounds, "BATCH", 1), (ordering, "MARGIN", 0)],
    "wide keys": [
        *PACKED,
        (keys, "_WIDEST_COLUMN", 2),
        (keys, "_MOST_FLAGS", 0),
        (keys, "_WIDEST_KEY", 20),
        (joins, "_SPARE", -(10**9)),
    ],
    "back to loops": [
        (relation, "LARGE", 2),
        (native, "PATIENCE", 3),
        (rounds, "_CREDIT", -(10**9)),
        (ordering, "MARGIN", 0),
    ],
    "demand": [(demand, "MANY", 1), (demand, "GROWTH", 0), (demand, "_ALLOWANCE", 10**4)],
    "demand in columns": [*PACKED, (demand, "MANY", 1), (demand, "GROWTH", 0), (demand, "_ALLOWANCE", 3000)],
}


def use(mode, monkeypatch):
    for setting in MODES[mode]:
        monkeypatch.setattr(*setting)
