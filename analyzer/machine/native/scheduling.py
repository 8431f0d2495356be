"""The native scheduler of a workgroup's waves. As in the interpreter, the lowest address goes first."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from analyzer.machine.native.ir import Code, Value, Variable
from analyzer.machine.native.jit import Jit, callable_at
from analyzer.machine.native.tables import Batch, Group, Kind, Place, Trouble, Wave, row
from analyzer.support.defaults import TURN

_LAST = 1 << 62
_BEHIND = 1 << 40  # Added to the index of an instruction that has had its turn.
_MOST_WAVES = 32
_LEAST_WAVE_BYTES = 128  # Of one register.


@cache
def compiled_scheduler(jit: Jit) -> Callable[..., int]:
    """Takes the batch, a queue of workgroups, an amount of fuel, and a counter of visits for each place.

    The queue is a cursor, which threads share, a length and the numbers. Gives the fuel that is left.
    """
    code = Code(4)
    batch, queue, given, visits = code.parameters
    fuel = Variable(given)
    with code.forever():
        code.give_if((batch + 8 * Batch.TROUBLE).load_shared("i32").ne(0), 0)
        with code.when(fuel.get().binary("icmp sle", 0), rarely=True):
            batch[Batch.PAUSED] = 1
            code.give(0)
        code.give_if((batch + 8 * Batch.PAUSED).load_shared("i32").ne(0), fuel.get())
        position = queue.add_shared(1)
        code.give_if(position >= queue[1], fuel.get())
        fuel.set(code.call(jit.routine(_run_group), batch, queue[position + 2], fuel.get(), visits))
    return callable_at(jit.compile([code])[0], 4)


def _run_group(_jit: Jit) -> Code:
    return _Scheduler().code


class _Scheduler:
    """Runs until the workgroup ends, needs Python, or has no fuel."""

    def __init__(self) -> None:
        code = self.code = Code(4)
        self.batch, number, fuel, self.visits = code.parameters
        self.size, self.places, self.waves = (
            self.batch[each] for each in (Batch.GROUP_SIZE, Batch.PLACES, Batch.WAVES)
        )
        self.group, self.first = row(self.batch[Batch.GROUPS], number), number * self.size
        self.everyone = (code.constant(1) << self.size) - 1
        self.fuel, self.cohort = Variable(fuel), code.buffer(8 * _MOST_WAVES)
        group = self.group
        with code.when(group[Group.HAS_STARTED].eq(0)):
            group[Group.HAS_STARTED] = 1
            self._zero(self.batch[Batch.STALE])
        with code.forever():
            is_held = (group[Group.PARKED] | group[Group.LOST]).ne(0) | self.fuel.get().binary("icmp sle", 0)
            code.give_if(is_held | group[Group.ENDED].eq(self.everyone), self.fuel.get())
            ready = self.everyone & ~(group[Group.ENDED] | group[Group.WAITING])
            self._fail_if(ready.eq(0))
            self._advance(*self._choose(ready))

    def _zero(self, stale: Value) -> None:
        code = self.code
        with code.when(stale[0].ne(0)), code.loop(stale[0]) as number:
            start = stale[number + 2] + self.first * stale[1]
            with code.loop(self.size * stale[1], _LEAST_WAVE_BYTES) as offset:
                (start + offset).store(code.vector([0] * (_LEAST_WAVE_BYTES // 8), "i64"))

    def _fail_if(self, test: Value) -> None:
        with self.code.when(test, rarely=True):
            self.batch[Batch.TROUBLE] = Trouble.ERROR
            self.code.give(0)

    def _rank(self, place: Value) -> Value:
        index = row(self.places, place)[Place.INDEX]
        return index + (index < self.group[Group.FLOOR]).select(_BEHIND, 0)

    def _choose(self, ready: Value) -> tuple[Value, Value, Value, Value]:
        """The cohort's place, its waves as bits, their count, and the rank of the first of the others."""
        code = self.code
        best, place = code.variable(_LAST), code.variable()
        with code.loop(self.size) as wave, code.when((ready >> wave).resize(1)):
            own = row(self.waves, self.first + wave)[Wave.PLACE]
            is_first = (rank := self._rank(own)) < best.get()
            place.set(is_first.select(own, place.get()))
            best.set(is_first.select(rank, best.get()))
        with code.when(best.get() >= _BEHIND):
            self.group[Group.FLOOR] = 0
        members, count, meeting = code.variable(), code.variable(), code.variable(_LAST)
        with code.loop(self.size) as wave, code.when((ready >> wave).resize(1)):
            own = row(self.waves, self.first + wave)[Wave.PLACE]
            is_member = own.eq(place.get())
            self.cohort[count.get()] = self.first + wave
            count.set(count.get() + is_member.resize(64))
            members.set(members.get() | is_member.resize(64) << wave)
            meeting.set(is_member.select(meeting.get(), meeting.get().minimum(self._rank(own))))
        return place.get(), members.get(), count.get(), meeting.get()

    def _advance(self, start: Value, members: Value, count: Value, meeting: Value) -> None:
        """Run until the cohort parts, meets another, waits, ends or has had its turn."""
        code, group = self.code, self.group
        place, ran, cost, done = Variable(start), code.variable(), code.variable(), code.variable()
        turn, parted = group[Group.TURN], code.label()
        with code.forever() as (again, stopped):
            here = row(self.places, current := place.get())
            kind, function = here[Place.KIND], here[Place.FUNCTION]
            done.set(kind.eq(Kind.PYTHON).select(0, count))
            with code.when(function.ne(0)):
                done.set(code.call(function, self.batch, here[Place.OPERANDS], self.cohort, count))
            with code.when(done.get() < count, rarely=True):
                self._park(current, done.get(), count)
                code.jump(parted)
            ran.set(ran.get() + here[Place.LENGTH])
            cost.set(cost.get() + here[Place.COST])
            self.visits[current] = self.visits[current] + count
            place.set(here[Place.NEXT])
            with code.when(kind.ne(Kind.PLAIN)):
                with code.when(kind.ne(Kind.BRANCH)):
                    self._carry_out(kind, members)
                    is_whole = (members ^ group[Group.ENDED]).eq(self.everyone) & group[Group.WAITING].eq(0)
                    code.jump_if(~is_whole | (kind & Kind.END).ne(0), stopped)
                with code.when(kind.eq(Kind.BRANCH)):
                    place.set(self._branch(current, count, parted))
            code.jump_if((self._rank(place.get()) < meeting) & (turn + ran.get() < TURN), again)
            code.jump(stopped)
        with code.loop(count) as member:
            row(self.waves, self.cohort[member])[Wave.PLACE] = place.get()
        code.start(parted)
        with code.loop(count) as member:
            wave = row(self.waves, self.cohort[member])
            wave[Wave.EXECUTED] = total = wave[Wave.EXECUTED] + ran.get()
            self._fail_if(total > self.batch[Batch.MAX_STEPS])
        self.fuel.set(self.fuel.get() - cost.get() * count)
        is_over = turn + ran.get() >= TURN
        group[Group.TURN] = is_over.select(0, turn + ran.get())
        group[Group.FLOOR] = is_over.select(
            meeting.eq(_LAST).select(0, meeting & _BEHIND - 1), group[Group.FLOOR]
        )

    def _park(self, place: Value, done: Value, count: Value) -> None:
        """The first waves have done the instruction, and the rest are left before it."""
        here = row(self.places, place)
        with self.code.loop(count) as member:
            wave, is_done = row(self.waves, number := self.cohort[member]), member < done
            wave[Wave.PLACE] = is_done.select(here[Place.NEXT], place)
            wave[Wave.EXECUTED] = wave[Wave.EXECUTED] + is_done.select(here[Place.LENGTH], 0)
            self.group[Group.PARKED] = self.group[Group.PARKED] | (~is_done).resize(64) << number - self.first

    def _branch(self, place: Value, count: Value, parted: str) -> Value:
        """The place that all go to. If there is none, each wave is given its own."""
        code, here = self.code, row(self.places, place)

        def place_of(target: Value) -> Value:
            jump = target.eq(here[Place.JUMP_ADDRESS]).select(here[Place.JUMP], -1)
            return target.eq(here[Place.NEXT_ADDRESS]).select(here[Place.NEXT], jump)

        first, differences = row(self.waves, self.cohort[0])[Wave.TARGET], code.variable()
        with code.loop(count) as member:
            differences.set(differences.get() | first ^ row(self.waves, self.cohort[member])[Wave.TARGET])
        common = place_of(first)
        with code.when(differences.get().ne(0) | common.eq(-1), rarely=True):
            with code.loop(count) as member:
                wave = row(self.waves, number := self.cohort[member])
                is_lost = (own := place_of(wave[Wave.TARGET])).eq(-1)
                wave[Wave.PLACE] = is_lost.select(place, own)
                self.group[Group.LOST] = self.group[Group.LOST] | is_lost.resize(64) << number - self.first
            code.jump(parted)
        return common

    def _carry_out(self, kind: Value, members: Value) -> None:
        """As `runtime.barriers` has it: a barrier completes once each wave has signalled it or ended."""
        group = self.group
        ended, signalled, waiting = (
            group[column] | (kind & bit).ne(0).select(members, 0)
            for column, bit in (
                (Group.ENDED, Kind.END),
                (Group.SIGNALLED, Kind.SIGNAL),
                (Group.WAITING, Kind.WAIT),
            )
        )
        is_complete = (signalled | ended).eq(self.everyone) & signalled.ne(0)
        released = is_complete.select(self.everyone, group[Group.RELEASED])
        group[Group.ENDED], group[Group.SIGNALLED] = ended, is_complete.select(0, signalled)
        group[Group.WAITING], group[Group.RELEASED] = waiting & ~released, released & ~waiting
