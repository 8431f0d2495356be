import numpy as np
import pytest

from analyzer import expr
from analyzer.codegen import KernelBuilder
from analyzer.errors import InputError
from tests.codegen.support import assemble, kernel_of, mnemonics, run
from tests.helpers.random_conditionals import MODES


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("target", ["cdna4", "rdna4"])
def test_bodies_are_callbacks(target, mode):
    kernel = KernelBuilder(target, inputs=1)

    def then():
        doubled = kernel.vector()
        yield from kernel.assign(doubled, kernel.input(0) * 2)
        yield kernel.instruction("v_add_u32", kernel.out, 1, doubled)
        kernel.free(doubled)

    kernel.emit(
        kernel.conditional(kernel.input(0) < 2, "small", then, lambda: kernel.assign(kernel.out, 9), mode)
    )
    assemble(text := kernel.assembly())
    assert kernel_of(text).check() == []
    assert run(text, range(64))[:3] == [1, 3, 5 if mode == "branch" else 9]


def test_a_scalar_condition_is_for_branch_mode_only():
    kernel = KernelBuilder()
    is_odd, then = kernel.workgroup % (kernel.workgroup / 2 + 2) == 1, lambda: kernel.assign(kernel.out, 1)
    for mode in ("exec", "branch-and-exec"):
        with pytest.raises(InputError, match="is scalar; use mode branch"):
            kernel.conditional(is_odd, "odd", then, mode=mode)
    kernel.emit(kernel.conditional(is_odd, "odd", then, mode="Branch"))
    assert "s_cbranch_scc0" in mnemonics(text := kernel.assembly())
    assert run(text, groups=6)[::64] == [int(n % (n // 2 + 2) == 1) for n in range(6)]


def test_a_mask_or_a_float_test_is_a_condition():
    kernel = KernelBuilder()
    mask, half = kernel.scalar("Bool64"), kernel.vector("Float")
    kernel.emit(kernel.instruction("v_cvt_f32_u32", half, kernel.lane))
    kernel.emit(kernel.assign(mask, half < expr.literal(1.5, "Float")))
    kernel.emit(kernel.conditional(mask, "low", lambda: kernel.assign(kernel.out, 1)))
    assemble(text := kernel.assembly())
    assert run(text)[:3] == [1, 1, 0]


@pytest.mark.parametrize(
    "build",
    [
        lambda a, b: a / b + a % b,
        lambda a, b: (a << b) ^ (a >> b),
        lambda a, b: expr.node("Conditional", a < b, expr.node("MultiplyAdd", a, b, a), -a),
        lambda a, b: (
            expr.node("Convert", a, destinationType="Int32")
            / expr.node("Convert", b, destinationType="Int32")
        ),
    ],
)
def test_an_expression_has_the_value_that_evaluate_gives(build):
    kernel = KernelBuilder(inputs=2)
    value = build(kernel.input(0), kernel.input(1))
    kernel.emit(kernel.assign(kernel.out, value))
    rng = np.random.default_rng(2)
    inputs = rng.integers(2**32, size=(2, 64)) >> rng.choice([0, 0, 16, 26, 32], size=(2, 64))
    names = [kernel.input(number).attributes["name"] for number in range(2)]
    expected = [
        expr.evaluate(value, dict(zip(names, pair, strict=True))) % 2**32 for pair in inputs.T.tolist()
    ]
    assert run(kernel.assembly(), *inputs) == expected


def test_a_label_or_comment_cannot_add_code():
    kernel = KernelBuilder()
    body = [kernel.instruction("v_mov_b32", kernel.out, 1, comment="a\ns_trap 2")]
    kernel.emit(kernel.conditional(kernel.lane < 2, "x:\ns_trap 2\ny", lambda: body, mode="branch"))
    assert "s_trap" not in mnemonics(kernel.assembly())


@pytest.mark.parametrize(
    ("use", "cause"),
    [
        (lambda k: k.conditional(k.lane + 1, "x", list), "not a condition"),
        (lambda k: k.conditional(expr.kernel_argument("n") > k.lane, "x", list), "must be a number, a VGPR"),
        (lambda k: k.assign(k.scalar(), k.lane), "differs by lane"),
        (lambda k: k.instruction("v_mov_b23"), "did you mean v_mov_b32"),
        (lambda k: k.emit([k.assign(k.out, 1)]), "yield from"),
        (lambda k: k.free(k.out), "cannot be freed"),
        (lambda k: k.input(0), "no input 0"),
        (lambda k: KernelBuilder(name="a b"), "letters"),
    ],
)
def test_misuse(use, cause):
    with pytest.raises(InputError, match=cause):
        use(KernelBuilder())
