"""A watcher that overwrites every register that `stats` calls free, in all lanes, before each instruction."""

from collections import defaultdict

import numpy as np

from analyzer.check import CheckOptions
from analyzer.machine.launching.watchers import Watcher
from analyzer.tuning.facts import Choices, Tuning

JUNK = np.uint32(0x7FC5_A5A5)  # A NaN, and an address outside every buffer.


class Spoiler(Watcher):
    def __init__(self, kernel):
        self.free, self.spoilt = defaultdict(dict), 0
        for position, register in Tuning(kernel, CheckOptions(), Choices()).database.rows("free_register"):
            self.free[position][register] = JUNK

    def before(self, cohort, index):
        cohort.settle()
        cohort.registers.update(self.free[index])
        self.spoilt += len(self.free[index])


def launch_both_ways(kernel, grid=None, block=None, args=(), **options):
    """Asserts that spoiling changes no byte of any buffer. The buffers end up with the results."""
    copies = {key: np.copy(value) if isinstance(value, np.ndarray) else value for key, value in _items(args)}
    spoiler = Spoiler(kernel)
    kernel.launch(grid, block, copies if isinstance(args, dict) else list(copies.values()), **options)
    kernel.launch(grid, block, args, watch=spoiler, **options)
    for key, value in _items(args):
        if isinstance(value, np.ndarray):
            assert value.tobytes() == copies[key].tobytes(), f"argument {key} of {kernel} differs"
    return spoiler.spoilt


def _items(args):
    return args.items() if isinstance(args, dict) else enumerate(args)
