"""Arguments by name, and padding that is left out."""

import numpy as np
import pytest

from analyzer.errors import InputError
from tests.machine.building import from_text

# It copies its arguments' last eight words to the first.
ECHO = """
k:  s_load_b64 s[2:3], s[0:1], 0
    v_lshlrev_b32 v0, 2, v0
    global_load_b32 v1, v0, s[0:1] offset:8
    global_store_b32 v0, v1, s[2:3]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 2
    .amdhsa_next_free_sgpr 4
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels:
  - .name: k
    .args:
      - {.name: out, .offset: 0, .size: 8, .value_kind: global_buffer}
%s
.end_amdgpu_metadata
"""


def echo(*names):
    lines = [
        f"      - {{.name: {name}, .offset: {8 + 4 * n}, .size: 4, .value_kind: by_value}}"
        for n, name in enumerate(names)
    ]
    return from_text(ECHO % "\n".join(lines))


def seen(kernel, args):
    out = np.full(4, 99, np.uint32)
    if isinstance(args, dict):
        run = kernel.launch(1, 4, {**{key: np.uint32(value) for key, value in args.items()}, "out": out})
        assert run.written == (len(args),)
    else:
        kernel.launch(1, 4, [out, *map(np.uint32, args)])
    return out.tolist()


def test_padding_may_be_left_out():
    kernel = echo("pad", "m", "_pad1", "n")
    assert seen(kernel, {"n": 2, "m": 1}) == seen(kernel, [1, 2]) == [0, 1, 0, 2]
    assert seen(kernel, [5, 1, 6, 2]) == seen(kernel, {"n": 2, "m": 1, "pad": 5, 16: 6}) == [5, 1, 6, 2]


@pytest.mark.parametrize(
    ("names", "args", "message"),
    [
        (("m", "pad", "pad_h", "n"), {"m": 1}, "k also needs pad_h, n$"),
        (("m", "pad, .type_name: int"), {"m": 1}, "k also needs pad$"),
        (("rows", "pad"), {"row": 1}, r"no argument row \(it has out, rows\); did you mean rows"),
        (("m", "m"), {"m": 1}, "2 arguments named m, so give them by their offsets: 8, 12"),
        (("m", "pad"), {"m": 1, 10: 1}, "overlaps"),
        (("m", "pad"), {1.5: 1}, "the keys of args are names, or offsets"),
        (("m", "pad", "pad"), [1, 2], r"takes 2 arguments \(out, m\), not 3"),
    ],
)
def test_mistakes(names, args, message):
    with pytest.raises(InputError, match=message):
        seen(echo(*names), args)


def test_code_with_no_names():
    with pytest.raises(InputError, match="give them in order or by offset"):
        from_text("s_endpgm").launch(1, 1, {"n": np.uint32(1)})
