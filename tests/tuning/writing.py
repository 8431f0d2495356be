"""Small kernels for the tests of `stats`, and their figures."""

from tests.machine.building import from_text


def kernel_text(body, isa="gfx942", vgprs=32, sgprs=40, lds=0, block=None, more=""):
    """Its code starts on line 2, so that `line` in a figure is one more than the line of `body`."""
    fields = {"next_free_vgpr": vgprs, "next_free_sgpr": sgprs, "group_segment_fixed_size": lds}
    fields |= {"user_sgpr_kernarg_segment_ptr": 1, "kernarg_size": 16}
    fields |= {"accum_offset": min(-(-vgprs // 4) * 4, 256)} if isa.startswith("gfx9") else {}
    directives = "".join(f".amdhsa_{name} {value}\n" for name, value in fields.items())
    text = (
        f"k:\n{body.strip()}\ns_endpgm\n.rodata\n.amdhsa_kernel k\n{directives}{more}\n.end_amdhsa_kernel\n"
    )
    if block:
        text += ".amdgpu_metadata\n---\namdhsa.kernels:\n- .name: k\n  .symbol: k.kd\n"
        text += f"  .reqd_workgroup_size: [{block}, 1, 1]\n...\n.end_amdgpu_metadata\n"
    return f"{text}// isa: {isa}\n"


def kernel(body, isa="gfx942", **described):
    return from_text(kernel_text(body, isa, **described), isa)


def stats(code, **wishes):
    (figures,) = code.stats(**wishes)
    return figures


def loop(body, isa="gfx942", before="", **described):
    """The figures of a loop around `body`, with a branch at its end and nothing else."""
    code = kernel(f"{before}\ntop:\n{body}\ns_cbranch_vccnz top", isa, vgprs=256, **described)
    return stats(code, block=code.module.wave)["loops"][0]
