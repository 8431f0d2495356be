"""Where matrix elements lie, as (lane, item), in the arithmetic of AMD's manuals and matrix calculator.

These say the same as the layouts in matrix.pseudo, in another form. `n` is a row of A or a column of B.
"""


def mfma_input(block, n, k, blocks, size, depth, bits):
    """CDNA4 manual 7.1.4.1. Its 7.5.1.3 cuts eight registers into two runs of k."""
    groups = 64 // (size * blocks)
    run = depth // groups
    if run * bits == 256:
        run //= 2
    return n + size * (block + blocks * (k // run % groups)), k % run + run * (k // (run * groups))


def mfma_output(block, i, j, size, bits):
    height, stacked = 1 if bits == 64 else 4, 64 // size
    side_by_side = -(-64 * height // size**2)
    item = block * (size**2 // 64) + i // (height * stacked) * height + i % height
    return j + size * (block % side_by_side + i // height % stacked * side_by_side), item


def rdna3_output(i, j, wave, bits):
    return (16 * i + j) % wave, i // (wave // 16) * (32 // bits)


def rdna4_output(i, j, wave):
    return (16 * (i // 8) + j, i % 8) if wave == 32 else (32 * (i // 4 % 2) + 16 * (i // 8) + j, i % 4)


def rdna4_input(n, k, wave, depth, bits):
    quarter, half = depth // 4, depth // 2
    if bits == 16 and wave == 32:
        return 16 * (k // quarter % 2) + n, k // half * quarter + k % quarter
    if bits == 16:
        return 16 * (k // quarter) + n, k % quarter
    if wave == 32 or depth * bits == 64:
        return 16 * (k // half) + n, k % half
    return 32 * (k // quarter % 2) + 16 * (k // half) + n, k % quarter


def cdna5_input(n, k, bits, is_spread):
    """CDNA5 manual 7.12.2 to 7.12.6: the halves of the wave take turns, with a run of k each."""
    run = 2 if bits == 32 else 32 if bits < 8 else 16 if is_spread else 8
    return 16 * (k // run % 2) + n, k // (2 * run) * run + k % run
