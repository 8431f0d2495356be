// D = A * transpose(B). Each wave keeps 64 by 64 of D in registers, so that nearly all its work is matrix instructions.
// The benchmark defines ELEMENT, SIZE (of one instruction's D), DEPTH (its k), HELD (a lane's share of that) and MMA.
#include "../examples/kernels/src/common.h"

#define TILES (64 / SIZE)
#define RESULTS (SIZE * SIZE / WAVE)
#if defined(__GFX9__)
#define ROW(group, r) (4 * (group) + (r) % 4 + (r) / 4 * 8)
#elif defined(__GFX11__)
#define ROW(group, r) (2 * (r) + (group))
#else
#define ROW(group, r) (8 * (group) + (r))
#endif
typedef ELEMENT factor __attribute__((ext_vector_type(HELD)));
typedef float sums __attribute__((ext_vector_type(RESULTS)));

KERNEL(WAVE, 1) gemm(__global const factor *a, __global const factor *b, __global float *d, uint n, uint depth) {
  uint line = LID_X % SIZE, group = LID_X / SIZE;
  sums total[TILES][TILES] = {};
  for (uint k = group * HELD % DEPTH; k < depth; k += DEPTH) {
    factor left[TILES], right[TILES];
#pragma unroll
    for (int t = 0; t < TILES; t++) {
      left[t] = a[((WG_Y * 64 + t * SIZE + line) * depth + k) / HELD];
      right[t] = b[((WG_X * 64 + t * SIZE + line) * depth + k) / HELD];
    }
#pragma unroll
    for (int t = 0; t < TILES * TILES; t++)
      total[t / TILES][t % TILES] = MMA(left[t / TILES], right[t % TILES], total[t / TILES][t % TILES]);
  }
#pragma unroll
  for (int t = 0; t < TILES * TILES; t++)
#pragma unroll
    for (int r = 0; r < RESULTS; r++)
      d[(WG_Y * 64 + t / TILES * SIZE + ROW(group, r)) * n + WG_X * 64 + t % TILES * SIZE + line] = total[t / TILES][t % TILES][r];
}
