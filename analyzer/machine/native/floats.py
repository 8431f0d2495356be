"""The common operations on floats, bit for bit as `helpers` has them. A float is held as its bits.

Rare modes and formats, and the transcendental functions, are not here: NumPy runs those instructions.
"""

from __future__ import annotations

from collections.abc import Callable

from analyzer.machine.helpers.conversions import CONVERSION, integer_limits
from analyzer.machine.helpers.formats import (
    F16,
    F32,
    F64,
    FORMATS,
    Controls,
    FloatMode,
    Format,
    Rounding,
    format_of,
)
from analyzer.machine.native.ir import Code, Uncovered, Value, Variable
from analyzer.machine.native.jit import Jit
from analyzer.terms.term import Signature
from analyzer.trees.nodes import Kind

# Leaves the wave to NumPy if a test holds in any lane that counts.
Decline = Callable[[Value], None]

_EXPONENT = F64.infinity
_BIAS = F64.greatest_exponent
_WIDEST_SCALE = 600  # Takes any narrower float out of its range, and leaves it a normal double.

_COMPARISONS: dict[str, str] = {
    **{Kind.EQ: "oeq", Kind.NE: "une", Kind.UNORD_NE: "one"},
    **{Kind.LT: "olt", Kind.GT: "ogt", Kind.LE: "ole", Kind.GE: "oge"},
}
_EXACT: dict[str, Callable[..., Value]] = {
    Kind.FLOOR: lambda x: x.intrinsic("floor"),
    Kind.TRUNC: lambda x: x.intrinsic("trunc"),
    "round_to_even": lambda x: x.intrinsic("rint"),
}
_ROUNDED: dict[str, Callable[..., Value]] = {
    Kind.ADD: lambda a, b: a + b,
    Kind.SUB: lambda a, b: a - b,
    Kind.MUL: lambda a, b: a * b,
    Kind.DIV: lambda a, b: a.binary("fdiv", b),
    Kind.SQRT: lambda x: x.intrinsic("sqrt"),
    Kind.FRACT: lambda x: x - x.intrinsic("floor"),
    Kind.FMA: lambda a, b, c: a.intrinsic("fma", b, c),
}


def _sign(format: Format) -> int:
    return 1 << format.bits - 1


def _size(bits: Value) -> Value:
    return bits & (1 << bits.bits - 1) - 1


def _is_nan(bits: Value, format: Format) -> Value:
    return _size(bits).binary("icmp sgt", format.infinity)


def flushed(bits: Value, format: Format) -> Value:
    return (bits & format.infinity).eq(0).select(bits & _sign(format), bits)


def widened(bits: Value, format: Format) -> Value:
    """As a double. A NaN stays one, but its payload may not."""
    if format in (F32, F64):
        return _number(bits, format).cast("fpext", "double")
    size = _size(bits.resize(16)).resize(32)
    moved = (size << F32.fraction_bits - format.fraction_bits).view("float")
    scaled = (moved * 2.0 ** (F32.greatest_exponent - format.greatest_exponent)).view()
    whole = size.binary("icmp slt", format.infinity).select(scaled, moved.view() | F32.infinity)
    return widened(whole | (bits & _sign(format)).resize(32) << 16, F32)


def _number(bits: Value, format: Format) -> Value:
    """In a type whose arithmetic, once narrowed, rounds as the format's does."""
    if format in (F32, F64):
        return bits.view("float" if format is F32 else "double")
    return widened(bits, format)


def power(value: Value, format: Format) -> Value:
    """2 to a double's exponent in `format`."""
    return (value.view() & _EXPONENT).view("double").maximum(format.least_normal)


def _adder(size: Value, format: Format) -> Value:
    """A double whose last place is that of `size` in the format, so that adding it rounds."""
    return power(size, format) * 2.0 ** (F64.fraction_bits - format.fraction_bits)


def on_grid(value: Value, format: Format) -> Value:
    """A double, rounded to the nearest that the format holds."""
    if format in (F32, F64):
        return widened(narrowed(value, format), format)
    size = value.intrinsic("fabs")
    size = size + (adder := _adder(size, format)) - adder
    return (size > format.largest).select(float("inf"), size).intrinsic("copysign", value)


def narrowed(value: Value, format: Format) -> Value:
    """The bits of the nearest. A NaN stays one, but its payload may not."""
    if format in (F32, F64):
        return value.cast("fptrunc", "float" if format is F32 else "double").view()
    size = value.intrinsic("fabs").minimum(2.0 ** (format.greatest_exponent + 1))
    adder = _adder(size, format)
    least = _BIAS + format.least_exponent + F64.fraction_bits - format.fraction_bits
    exponent = (adder.view() >> F64.fraction_bits) - least
    bits = (exponent << format.fraction_bits) + (size + adder).view() | value.view() >> 48 & _sign(format)
    return value.ne(value).select(format.infinity | 1, bits).resize(format.bits)


def _mend_nans(_jit: Jit, format: Format, count: int) -> Code:
    """As `with_right_nans`. Takes a buffer with the results and then each source, and the size of one."""
    code, quiet = Code(2), 1 << format.fraction_bits - 1
    buffer, size = code.parameters
    with code.loop(size, format.bits // 8) as at:
        result, *sources = [(buffer + size * part + at).load(f"i{format.bits}") for part in range(1 + count)]
        invalid = nan = result.like(_sign(format) | format.infinity | quiet)
        for number, source in reversed(list(enumerate(sources))):
            nan = _is_nan(source, format).select(source | quiet, nan)
            if number == 2:
                product = _number(sources[0], format) * _number(sources[1], format)
                nan = product.ne(product).select(invalid, nan)
        (buffer + at).store(_is_nan(result, format).select(nan, result))
    return code


class Floats:
    """Unless it `mends_nans`, it declines wherever arithmetic gives one."""

    def __init__(self, jit: Jit, mode: FloatMode, decline: Decline, mends_nans: bool) -> None:
        self.jit, self.mode, self.decline, self.mends_nans = jit, mode, decline, mends_nans

    def apply(self, name: str, signature: Signature, given: list[Value]) -> Value:
        format = format_of(signature.arguments[0])
        if name == Kind.CAST and format and format_of(signature.result):
            name = f"{signature.arguments[0]}_to_{signature.result}"
        result = None
        if name not in _EXACT and (match := CONVERSION.fullmatch(name.lower())):
            if len(given) == 1:
                result = self._converted(given[0], signature, *match.groups()[:3])
        elif format and format.bits > 8:
            result = self._on_bits(name, format, given[0]) or self._on_values(name, format, signature, given)
        if result is None:
            raise Uncovered(f"{name.lower().lstrip('.')} of {signature.arguments[0]}")
        return result

    def _on_bits(self, name: str, format: Format, bits: Value) -> Value | None:
        quiet, keeps = 1 << format.fraction_bits - 1, not self.mode.controls(format).flushes_results
        functions: dict[str, Callable[[], Value]] = {
            Kind.UMINUS: lambda: bits ^ _sign(format),
            Kind.ABS: lambda: _size(bits),
            Kind.SIGN: lambda: bits.binary("icmp slt", 0),
            Kind.EXPONENT: lambda: _size(bits) >> format.fraction_bits,
            "isNAN": lambda: _is_nan(bits, format),
            "isQuietNAN": lambda: _is_nan(bits, format) & (bits & quiet).ne(0),
            "isSignalNAN": lambda: _is_nan(bits, format) & (bits & quiet).eq(0),
            "cvtToQuietNAN": lambda: bits | quiet,
            "without_denormal": lambda: flushed(bits, format),
            "keeps_denormals": lambda: bits.code.constant(keeps, "i1"),
        }
        return functions[name]() if name in functions else None

    def _on_values(self, name: str, format: Format, signature: Signature, given: list[Value]) -> Value | None:
        controls = self.mode.controls(format)
        if name == "scaled_fma":
            self.decline(given.pop().ne(0))
            name, controls = Kind.FMA, controls._replace(flushes_inputs=False)
        elif name == "fma_without_denormals":
            name, controls = Kind.FMA, controls._replace(flushes_inputs=True, flushes_results=True)
        scale = given.pop().resize(64, signature.arguments[1].is_signed) if name == Kind.LDEXP else None
        if any(format_of(type) is not format for type in signature.arguments[: len(given)]):
            return None
        if controls.flushes_inputs:
            given = [flushed(bits, format) for bits in given]
        if name == "by_denormal_mode":
            return given[0]
        if name in _COMPARISONS:
            return _number(given[0], format).binary(f"fcmp {_COMPARISONS[name]}", _number(given[1], format))
        if format not in (F16, F32, F64):
            return None
        if name in (Kind.MANTISSA, "frexp_exponent"):
            return self._split(given[0], format, name == Kind.MANTISSA)
        if name not in _EXACT and (controls.rounding or controls.saturates):
            raise Uncovered("this mode of rounding")
        if scale and format is not F64:
            scale = scale.intrinsic("smin", scale.like(_WIDEST_SCALE)).intrinsic(
                "smax", scale.like(-_WIDEST_SCALE)
            )
            value = widened(given[0], format) * (scale + _BIAS << F64.fraction_bits).view("double")
            self.decline(value.ne(value))
            result = narrowed(value, format)
        elif function := _EXACT.get(name) or _ROUNDED.get(name):
            result = self._with_right_nans(
                function(*[_number(bits, format) for bits in given]), format, given
            )
        else:
            return None
        if controls.flushes_results and name in (Kind.MUL, Kind.FMA):
            # It may have been rounded up from a number that is flushed.
            self.decline(_size(result).eq(1 << format.fraction_bits))
        return flushed(result, format) if controls.flushes_results else result

    def _with_right_nans(self, value: Value, format: Format, sources: list[Value]) -> Value:
        bits, is_nan = narrowed(value, format), value.ne(value)
        if not self.mends_nans:
            self.decline(is_nan)
            return bits
        result = Variable(bits)
        with value.code.when(is_nan.any(), rarely=True):
            size = max(bits.lanes, 1) * format.bits // 8
            buffer = value.code.buffer(size * (1 + len(sources)))
            for number, each in enumerate([bits, *sources]):
                (buffer + size * number).store(each.spread(bits.lanes))
            value.code.call(self.jit.routine(_mend_nans, format, len(sources)), buffer, size)
            result.set(buffer.load(bits.element, bits.lanes))
        return result.get()

    def _split(self, bits: Value, format: Format, wants_mantissa: bool) -> Value:
        wide = widened(bits, format).view()
        field, is_zero = (wide & _EXPONENT) >> F64.fraction_bits, _size(bits).eq(0)
        is_special = is_zero | (bits & format.infinity).eq(format.infinity)
        self.decline(_is_nan(bits, format) | field.eq(0) & ~is_zero)
        if not wants_mantissa:
            return is_special.select(0, field - (_BIAS - 1))
        mantissa = wide & ~_EXPONENT | _BIAS - 1 << F64.fraction_bits
        return is_special.select(bits, narrowed(mantissa.view("double"), format))

    def _converted(
        self, bits: Value, signature: Signature, source: str, target: str, rounding: str | None
    ) -> Value | None:
        if (value := self._read(bits, signature, source)) is None:
            return None
        if limits := integer_limits(target):
            clipped = value.ne(value).select(0.0, value.maximum(limits[0]).minimum(limits[1]))
            return clipped.cast("fptosi" if limits[0] else "fptoui", "i32").resize(64, bool(limits[0]))
        if not (format := FORMATS.get(target)) or format.bits <= 8 or signature.result.bits != format.bits:
            return None
        controls = self.mode.controls(format)
        if rounding == "ieee":
            controls = Controls(saturates=controls.saturates)
        way = Rounding.ZERO if rounding == "rtz" else Rounding.NEAREST if rounding else controls.rounding
        if controls.saturates or way in (Rounding.UP, Rounding.DOWN):
            raise Uncovered("this mode of rounding")
        if source in FORMATS:
            self.decline(value.ne(value))
        result = narrowed(value, format)
        if way is Rounding.ZERO:
            went_up = widened(result, format).intrinsic("fabs") > value.intrinsic("fabs")
            result = result - went_up.resize(format.bits)
        return flushed(result, format) if controls.flushes_results else result

    def _read(self, bits: Value, signature: Signature, source: str) -> Value | None:
        given = signature.arguments[0]
        if limits := integer_limits(source):
            width, is_signed = (limits[1] - limits[0]).bit_length(), bool(limits[0])
            whole = bits.resize(width, given.is_signed).resize(32, is_signed)
            return whole.cast("sitofp" if is_signed or width < 32 else "uitofp", "double")
        if not (format := FORMATS.get(source)) or format.bits <= 8:
            return None
        if not given.is_float:
            return widened(bits.resize(format.bits, given.is_signed), format)
        if format_of(given) is not format:
            return None
        return widened(flushed(bits, format) if self.mode.controls(format).flushes_inputs else bits, format)
