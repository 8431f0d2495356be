// What only a GPU has. test_device_kernels.py has the references.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define LID __builtin_amdgcn_workitem_id_x()
#define WG __builtin_amdgcn_workgroup_id_x()
#define SIZE __builtin_amdgcn_workgroup_size_x()
#define GID (WG * SIZE + LID)
#define BARRIER() (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
#define RMW(op, p, x) __scoped_atomic_fetch_##op(p, x, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
#define SWAP(p, x) __scoped_atomic_exchange_n(p, x, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
#define CAS(p, old, x) __scoped_atomic_compare_exchange_n(p, old, x, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
#define PEEK(p) __scoped_atomic_load_n(p, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE)
#define POKE(p, x) __scoped_atomic_store_n(p, x, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE)

// Nine rows of 4 bins.
#define EVERY_ATOMIC(space, type, bins, x, bin) do { \
  RMW(add, bins + bin, x); RMW(sub, bins + 4 + bin, x); RMW(and, bins + 8 + bin, x | x >> 1 | x << 1 | x << 2); \
  RMW(or, bins + 12 + bin, x & x >> 1 & x << 1 & x << 2); RMW(xor, bins + 16 + bin, x); RMW(min, bins + 20 + bin, x); RMW(max, bins + 24 + bin, x); \
  RMW(min, (space type *)bins + 28 + bin, (type)x); RMW(max, (space type *)bins + 32 + bin, (type)x); } while (0)

__kernel void global_atomics(__global const ulong *in, __global uint *words, __global ulong *wide) {
  ulong x = in[GID];
  EVERY_ATOMIC(__global, int, words, (uint)x, (x >> 20) % 4);
  EVERY_ATOMIC(__global, long, wide, x, (x >> 20) % 4);
}

__kernel void lds_atomics(__global const ulong *in, __global uint *words, __global ulong *wide) {
  __local uint a[36];
  __local ulong b[36];
  if (LID < 36) a[LID] = words[LID], b[LID] = wide[LID];
  BARRIER();
  ulong x = in[GID];
  EVERY_ATOMIC(__local, int, a, (uint)x, (x >> 20) % 4);
  EVERY_ATOMIC(__local, long, b, x, (x >> 20) % 4);
  BARRIER();
  if (LID < 36) words[LID] = a[LID], wide[LID] = b[LID];
}

__kernel void tickets(__global uint *counters, __global uint *out, __global uchar *bytes) {
  uint i = GID, seen = PEEK(counters + 4 + i % 2);
  out[5 * i] = RMW(add, counters, 1u);
  out[5 * i + 1] = SWAP(counters + 1, i + 1);
  out[5 * i + 2] = __builtin_amdgcn_atomic_inc32(counters + 2, 6, __ATOMIC_RELAXED, "agent");
  out[5 * i + 3] = __builtin_amdgcn_atomic_dec32(counters + 3, 6, __ATOMIC_RELAXED, "agent");
  while (!CAS(counters + 4 + i % 2, &seen, seen + 3)) {}
  out[5 * i + 4] = seen;
  RMW(add, bytes + i % 8, (uchar)1);
}

__kernel void float_atomics(__global const float *in, __global float *singles, __global double *doubles) {
  __local float shared[4];
  if (LID < 4) shared[LID] = 0;
  BARRIER();
  float x = in[GID];
  RMW(add, shared + LID % 4, x);
  RMW(add, doubles + LID % 4, (double)x);
  [[clang::atomic(no_remote_memory, no_fine_grained_memory, ignore_denormal_mode)]] {
    RMW(add, singles + LID % 4, x);
    RMW(max, singles + 4 + LID % 4, x);
    RMW(min, doubles + 4 + LID % 4, (double)x);
    RMW(add, singles + 12, x);
  }
  BARRIER();
  if (LID < 4) RMW(add, singles + 8 + LID, shared[LID]);
}

__kernel void lanes(__global const int *in, __global int *out) {
  int x = in[GID], wave = __builtin_amdgcn_wavefrontsize();
  int lane = __builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0));
  __global int *own = out + 10 * GID;
  ulong odd = __builtin_amdgcn_ballot_w64(x & 1);
  own[0] = __builtin_amdgcn_mbcnt_hi(odd >> 32, __builtin_amdgcn_mbcnt_lo(odd, 0));
  own[1] = __builtin_popcountl(odd);
  own[2] = __builtin_amdgcn_ds_permute((lane ^ 5) * 4, x);
  own[3] = __builtin_amdgcn_ds_swizzle(x, 0x1f | 9 << 10);
  own[4] = x + __builtin_amdgcn_update_dpp(0, x, 0x112, 0xf, 0xf, 1);
  own[5] = __builtin_amdgcn_update_dpp(7, x, 0x140, 0xf, 0x5, 0);
  own[6] = __builtin_amdgcn_wave_reduce_max_i32(x, 1);
  if (x & 2) own[7] = __builtin_amdgcn_readfirstlane(x);
  own[8] = __builtin_amdgcn_readlane(x, WG % wave);
  own[9] = lane;
}

__kernel void buffers(__global uint *in, __global uint *out, uint bytes) {
#ifdef __GFX9__
  int flags = 0x00020000;
#else
  int flags = 0x31004000;
#endif
  __amdgpu_buffer_rsrc_t from = __builtin_amdgcn_make_buffer_rsrc(in, 0, bytes, flags);
  __amdgpu_buffer_rsrc_t to = __builtin_amdgcn_make_buffer_rsrc(out, 0, 2 * bytes, flags);
  uint2 pair = __builtin_amdgcn_raw_buffer_load_b64(from, GID * 8, 0, 0);
  uint byte = __builtin_amdgcn_raw_buffer_load_b8(from, GID + 3, 0, 0);
  __builtin_amdgcn_raw_buffer_store_b32(pair.x + pair.y + byte + 1, to, GID * 4, 0, 0);
}

__kernel void positions(__global uint *out) {
  uint x = GID, y = __builtin_amdgcn_workgroup_id_y() * __builtin_amdgcn_workgroup_size_y() + __builtin_amdgcn_workitem_id_y();
  uint z = __builtin_amdgcn_workgroup_id_z() * __builtin_amdgcn_workgroup_size_z() + __builtin_amdgcn_workitem_id_z();
  out[(z * __builtin_amdgcn_grid_size_y() + y) * __builtin_amdgcn_grid_size_x() + x] = x + 100 * y + 10000 * z;
}

__kernel void dynamic_lds(__global uint *data, __local uint *first, __local ushort *second) {
  __local uint fixed[3];
  fixed[LID % 3] = LID % 3;
  first[LID] = data[GID];
  second[LID] = LID;
  BARRIER();
  data[GID] = first[SIZE - 1 - LID] + second[(LID + 1) % SIZE] + fixed[(LID + 1) % 3];
}

static __attribute__((noinline)) void triple(uint *somewhere) { *somewhere *= 3; }

__kernel void flat_pointers(__global uint *data) {
  __local uint shared[128];
  uint own = shared[LID] = data[GID], kind = own % 3;
  triple(kind == 0 ? (uint *)&own : kind == 1 ? (uint *)(shared + LID) : (uint *)(data + GID));
  data[GID] += 10 * shared[LID] + 100 * own;
}

// Each wave waits for the one after it, whose code lies later.
__kernel void relay(__global uint *out) {
  __local uint turn;
  uint wave = __builtin_amdgcn_readfirstlane(LID / 64);
  if (LID == 0) turn = 3;
  BARRIER();
  if (LID % 64 == 0) {
    while (PEEK(&turn) != wave) {}
    out[WG] = out[WG] * 10 + wave + 1;
    POKE(&turn, wave - 1);
  }
}

typedef struct { char tag; double scale; short offsets[3]; } Options;

__kernel void scalars(char a, __global double *out, ushort b, long c, float2 d, Options e, uchar f) {
  out[GID] = a + b + c + (double)d.x * d.y + e.tag + e.scale * e.offsets[GID % 3] + f;
}

__kernel void bitonic_sort(__global int *data) {
  __local int row[256];
  row[LID] = data[GID];
  for (uint size = 2; size <= 256; size *= 2)
    for (uint step = size / 2; step; step /= 2) {
      BARRIER();
      uint other = LID ^ step;
      if (other > LID && (row[LID] > row[other]) == !(LID & size)) {
        int kept = row[LID];
        row[LID] = row[other];
        row[other] = kept;
      }
    }
  BARRIER();
  data[GID] = row[LID];
}

__kernel void functions(__global const float *in, __global float *out) {
  float x = in[GID];
  __global float *own = out + 8 * GID;
  own[0] = __builtin_expf(x); own[1] = __builtin_logf(x); own[2] = __builtin_exp2f(-x); own[3] = __builtin_amdgcn_rsqf(x);
  own[4] = __builtin_amdgcn_sinf(x); own[5] = __builtin_amdgcn_cosf(x); own[6] = __builtin_amdgcn_fractf(-x); own[7] = __builtin_amdgcn_fmed3f(x, 1, 2);
}

__kernel void brain_floats(__global const float *in, __global ushort *out) {
  __bf16 a = (__bf16)in[2 * GID], b = (__bf16)in[2 * GID + 1];
  __bf16 product = (__bf16)((float)a * (float)b);
  out[2 * GID] = __builtin_astype(a, ushort);
  out[2 * GID + 1] = __builtin_astype(product, ushort);
}
