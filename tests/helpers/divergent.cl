// Correct kernels with awkward control flow, carries and hazards. Whatever clang makes of them must pass every check.
#include "common.h"

typedef float float16v __attribute__((ext_vector_type(16)));
typedef float float8v __attribute__((ext_vector_type(8)));

KERNEL(256, 1) early_exits(__global int *out, __global const int *in, int n) {
  int i = GID(256);
  if (i >= n) return;
  int x = in[i], y;
  if (x < 0) {
    if (x & 1) return;
    y = in[-x];
  } else if (x > 100) {
    y = in[x] * 3;
    out[x] = y;
  } else {
    y = x / n;
  }
  out[i] = y;
}

KERNEL(256, 1) breaks_and_continues(__global int *out, __global const int *in, int n) {
  int i = GID(256), sum = 0, found;
  bool has = false;
  for (int row = 0; row < n; row++) {
    if (in[row] == i) continue;
    for (int k = i; k < in[row]; k += 3) {
      int x = in[k];
      if (x == row) { found = k; has = true; goto done; }
      if (x < 0) break;
      sum += x > 7 && in[x] ? x : 1;
    }
  }
  out[i + n] = sum;
done:
  if (has) out[i] = found;
}

KERNEL(256, 1) switches(__global float4 *out, __global const float4 *in, int n) {
  int i = GID(256);
  float4 v = in[i];
  switch ((int)v.x) {
    case 0: v = in[i + 1];
    case 1: v.y = v.z / v.w; break;
    case 5: if (n > 3) { v = v.wzyx * in[n]; break; } return;
    case 9: while (v.x < v.y) v.x += __builtin_amdgcn_rcpf(v.z); break;
    default: out[i + n] = v; v += 1.0f;
  }
  out[i] = v;
}

KERNEL(256, 1) uniform_barriers(__global int *out, __global const int *in, int n) {
  __local int shared[256];
  int i = LID_X, total = 0;
  if (WG_X >= n) return;
  for (int round = 0; round < in[WG_X]; round++) {
    if (i < round) shared[i] = in[i + round]; else shared[i] = 0;
    BARRIER();
    if (shared[0] == 7) break;
    for (int k = 0; k < i; k++) total += shared[k];
    if (n & round) { BARRIER(); if (i == 0) shared[1] = total; }
    BARRIER();
  }
  if (i & 1) out[GID(256)] = total;
}

KERNEL(64, 1) wide_sums(__global ulong *out, ulong a, ulong b, uint c) {
  uint low, more;
  ulong x = out[LID_X];
  bool over = __builtin_add_overflow((uint)a, c, &low) | __builtin_sub_overflow((uint)b, c, &more);
  unsigned __int128 wide = ((unsigned __int128)a << 64 | b) + ((unsigned __int128)x << 60);
  out[0] = (a + b) / c + over + low + more + (a < b) + (uint)((a - b) >> 32);
  out[LID_X + 1] = (ulong)(wide >> 64) + x / (b | 1) + (x > a) + (ulong)wide;
}

KERNEL(64, 1) indexed(__global float *out, __global const int *in) {
  float16v table = *(__global float16v *)out;
  int i = LID_X;
  if (in[i] > 0) table[in[i] & 15] = 2.0f;
  float x = table[in[i + 64] & 15];
  x += as_float(__builtin_amdgcn_update_dpp(0, as_int(x), 0x111, 15, 15, false));
  x += as_float(__builtin_amdgcn_readlane(as_int(x), __builtin_amdgcn_readfirstlane(in[i])));
  if (x > 1.0f) __atomic_fetch_add((__global int *)out, i, __ATOMIC_RELAXED);
  out[i] = __builtin_amdgcn_sqrtf(x) + (float)((double)x / in[3]);
}

__attribute__((noinline)) static int walk(__global const int *in, int k) {
  while (in[k] > k) k = in[k];
  return k;
}

KERNEL(128, 1) with_calls(__global int *out, __global const int *in) {
  int i = GID(128), x = in[i];
  if (x & 1) x = walk(in, x);
  BARRIER();
  out[i] = walk(in, x + 1);
}

KERNEL(WAVE, 1) matrix_loop(__global float *out, __global const half *in, int n) {
  int i = LID_X;
#ifdef __GFX9__
  float16v total = 0;
  for (int k = 0; k < n; k++) {
    half4 a = ((__global const half4 *)in)[i + k];
    total = __builtin_amdgcn_mfma_f32_32x32x2f32(a.x, a.y, total, 0, 0, 0);
    total = __builtin_amdgcn_mfma_f32_32x32x8f16(a, a, total, 0, 0, 0);
    if (in[k] > 0) total *= __builtin_amdgcn_fdot2(a.xy, a.zw, total.s0, false);
  }
  ((__global float16v *)out)[i] = total;
#else
  out[i] = __builtin_amdgcn_permlanex16(n, in[i] > 0 ? i : n, 0x76543210, 0xfedcba98, false, false);
#endif
}
