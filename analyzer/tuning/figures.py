"""A kernel's figures as plain data: what `analyze stats` gives in JSON."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from analyzer.asm.model import Register
from analyzer.support.collector import collector_paused
from analyzer.tuning.facts import Tuning
from analyzer.tuning.lines import FILE_NAMES, Data, Lines, line_of


def figures(tuning: Tuning, by_line: bool = False) -> list[Data]:
    """One for each kernel of the module, or for the chosen one."""
    with collector_paused():
        reader = _Figures(tuning, by_line)
        entries = sorted(tuning.database.rows("reported"))
        return [
            reader.kernel(int(at), str(name)) for at, name in entries if tuning.kernel.name in (None, name)
        ]


class _Figures(Lines):
    def __init__(self, tuning: Tuning, by_line: bool) -> None:
        super().__init__(tuning)
        self._asked, self._by_line = tuning.choices.asked or (), by_line

    def _one(self, relation: str, key: int) -> int | None:
        return next((row[0] for row in self.of(relation, key)), None)

    def kernel(self, entry: int, name: str) -> Data:
        module, positions = self._module, self.positions(entry)
        used, peaks = (
            dict(self.of("registers_used", entry)),
            {row[0]: row[1:] for row in self.of("peak_live", entry)},
        )
        data: Data = {"name": name, "file": module.name, "target": module.target.alias or module.target.name}
        data |= {"wave": module.wave, "line": self.place(self._flow.blocks[entry].first)["line"]}
        data |= {key: used[file] for file, key in FILE_NAMES.items()}
        data["is_disassembled"] = module.is_disassembled
        data["total_vgprs"] = self._one("vector_registers_used", entry)
        data |= {f"peak_live_{key}": peaks[file][0] for file, key in FILE_NAMES.items()}
        data["peak_at"] = {
            key: self.place(peaks[file][1]) for file, key in FILE_NAMES.items() if peaks[file][0]
        }
        data |= {"spills": self._spills(entry, positions), **self._occupancy(entry)}
        mix = self._mix("kernel_mix", entry)
        data |= {"instructions": sum(mix.values()), "mix": mix}
        data["loops"] = [self._loop(entry, header) for (header,) in self.of("kernel_loop", entry)]
        accesses = self.grouped(position for position in positions if position in self.accessing)
        data["lds_accesses"] = [place | self.banks(own) for place, own in accesses]
        worst = [each["lds_worst"] for each in data["lds_accesses"] if "lds_worst" in each]
        data["worst_lds_conflict"] = max((each["cycles"] - each["least"] for each in worst), default=0)
        data["assumptions"] = [text for (text,) in self.of("assumption", entry)]
        data["not_counted"] = [
            self.place(at) | {"cause": cause} for at, cause in self.of("not_counted", entry)
        ]
        for position in set(self._asked).intersection(positions):
            data["free"] = self.place(position) | self._free(position)
        if self._by_line:
            data["lines"] = [place | {"live": self.live(own)} for place, own in self.grouped(positions)]
        return data

    def _mix(self, relation: str, key: int) -> dict[str, int]:
        return dict(sorted(self.of(relation, key), key=lambda row: -row[1]))

    def _spills(self, entry: int, positions: Sequence[int]) -> Data:
        found = [(position, kind) for position in positions for (kind,) in self.of("spill", position)]
        kinds, looped = Counter(kind for _, kind in found), self._flow.loops.header_of
        stated = dict(self.of("metadata", entry))
        return {
            "scratch_bytes": dict(self.of("descriptor", entry)).get("private_segment_fixed_size", 0),
            "stores": kinds["store"],
            "loads": kinds["load"],
            "to_lanes": kinds["to_lane"],
            "in_loops": sum(self._flow.block_of[position] in looped for position, _ in found),
            "vgprs": stated.get("vgpr_spill_count"),
            "sgprs": stated.get("sgpr_spill_count"),
            "lines": list(dict.fromkeys(self.place(position)["line"] for position, _ in found)),
        }

    def _occupancy(self, entry: int) -> Data:
        demand, size = dict(self.of("demand", entry)), self._one("work_items", entry)
        data: Data = {"work_items": size, "lds": demand.get("lds"), "allocated_vgprs": demand.get("vgprs")}
        data |= dict.fromkeys(("occupancy", "workgroups", "llvm_occupancy", "limited_by", "next_step"))
        limits = [resource for (resource,) in reversed(self.of("limited_by", entry))]
        for workgroups, waves, simds in self.of("occupancy", entry):
            data |= {"occupancy": _ratio(waves, simds), "workgroups": workgroups, "limited_by": limits[0]}
            data["llvm_occupancy"] = self._one("llvm_occupancy", entry)
            if steps := self.of("next_step", entry):
                data["next_step"] = {
                    "occupancy": _ratio(waves + (self._one("workgroup_waves", entry) or 0), simds),
                    "most": dict(steps),
                    "fewer": {resource: demand[resource] - most for resource, most in steps},
                }
        return data | {"limits": limits}

    def _free(self, position: int) -> Data:
        free: dict[str, list[int]] = {file: [] for file in FILE_NAMES}
        for (name,) in self.of("free_register", position):
            free[name[0]].append(int(re.sub(r"\D", "", name)))
        return {key: _ranges(file, sorted(free[file])) for file, key in FILE_NAMES.items()}

    def _loop(self, entry: int, header: int) -> Data:
        flow, instructions = self._flow, self._module.instructions
        blocks = [flow.blocks[block] for (block,) in self.of("loop_block", header)]
        mix, load = self._mix("loop_mix", header), dict(self.of("loop_load", header))
        cycles, outer = self._one("loop_cycles", header), flow.loops.parent_of.get(header)
        slots = self.of("unused_slots", header)
        shared = (row[1:] for row in self.of("workgroup_cycles", entry) if row[0] == header)
        data = self.place(flow.blocks[header].first) | {
            "label": flow.name(header),
            "first_line": line_of(instructions[blocks[0].first]),
            "last_line": line_of(instructions[blocks[-1].last]),
            "inside": None if outer is None else line_of(instructions[flow.blocks[outer].first]),
            "trips": self._one("loop_trips", header),
            "instructions": sum(mix.values()),
            "mix": mix,
            "cycles": cycles,
            "shortest_trip": self._one("shortest_trip", header),
            "bound_by": self._one("bound_by", header),
            "workgroup": next(({"cycles": busy, "bound_by": unit} for busy, unit in shared), None),
            "load": dict(sorted(load.items(), key=lambda item: -item[1])),
            "matrix_share": round(load.get("matrix", 0) / cycles, 3) if cycles else None,
            "slots": sum(row[1] for row in slots),
            "unused_slots": sum(row[2] for row in slots),
            "matrix": [self.place(at) | {"slots": count, "unused": unused} for at, count, unused in slots],
            "stalls": [
                self.place(at) | {"cycles": lost, "cause": cause, "waits_for": self.place(source)}
                for at, lost, cause, source in self.of("stall", header)
            ],
        }
        return data | {"timeline": self._timeline(header)} if self._by_line else data

    def _timeline(self, header: int) -> list[Data]:
        stalls = {at: {"stall": lost, "cause": cause} for at, lost, cause, _ in self.of("stall", header)}
        unused = {at: {"unused": count} for at, _, count in self.of("unused_slots", header)}
        return [
            self.place(at)
            | {
                "category": self._one("category_at", at),
                "cycle": cycle,
                "issue": self._one("issue_cycles", at),
            }
            | {
                "begins": begins,
                "busy": dict(self.of("keeps_busy", at)),
                **stalls.get(at, {}),
                **unused.get(at, {}),
            }
            for at, cycle, begins in sorted(self.of("issued_at", header), key=lambda row: row[1])
        ]


def _ratio(waves: int, simds: int) -> float:
    return waves / simds if waves % simds else waves // simds


def _ranges(file: str, numbers: Sequence[int]) -> list[str]:
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda at: at[1] - at[0]))
    return [str(Register(file, run[0], len(run))) for run in runs]
