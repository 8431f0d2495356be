// Work-items that need nothing of a GPU, so that the same source built for the host says what they compute.
// Each takes 8 random words and gives 16.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
#define BODY(name) static inline __attribute__((always_inline)) void name##_item(__global const uint *in, __global uint *out)
#ifdef UNIFORM  // One work-item in each workgroup, which lets the compiler use scalar instructions.
#define CASE(name) BODY(name); __kernel void name(__global const uint *restrict in, __global uint *restrict out) { \
  uint i = __builtin_amdgcn_workgroup_id_x(); name##_item(in + 8 * i, out + 16 * i); } BODY(name)
#elif defined(__AMDGCN__)
#define CASE(name) BODY(name); __kernel void name(__global const uint *in, __global uint *out) { \
  uint i = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x(); name##_item(in + 8 * i, out + 16 * i); } BODY(name)
#else
#define CASE(name) BODY(name); void name(__global const uint *in, __global uint *out, uint n) { \
  for (uint i = 0; i < n; i++) name##_item(in + 8 * i, out + 16 * i); } BODY(name)
#endif
#define CALLED static __attribute__((noinline))
#define AS(type, x) __builtin_astype(x, type)
#define WIDE(k) (((__global const ulong *)in)[k])
#define PUT64(k) (((__global ulong *)out)[k])
#define PUTF(k, x) { float r_ = (x); out[k] = r_ != r_ ? 1 : AS(uint, r_); }
#define PUTD(k, x) { double r_ = (x); PUT64(k) = r_ != r_ ? 1 : AS(ulong, r_); }
#define PUTH(k, x) { half r_ = (x); out[k] = r_ != r_ ? 1 : AS(ushort, r_); }
#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max

CASE(divide) {
  long a = WIDE(0), b = ((long)WIDE(1) >> (in[4] & 63)) | 2;
  PUT64(0) = a / b; PUT64(1) = (ulong)a % (ulong)b; PUT64(2) = a / 1000003; PUT64(3) = (ulong)a % 10;
  int c = in[5], d = ((int)in[6] >> (in[7] & 31)) & ~1 | 2;
  out[8] = c / d; out[9] = c % d; out[10] = c / 7; out[11] = (short)c / (short)(d | 4);
  out[12] = (uchar)c % (uchar)d; out[13] = (c >> 8) / (d >> 9 & ~1 | 2);
}

CASE(bits) {
  uint a = in[0], b = in[1], n = in[2] & 31;
  ulong w = WIDE(2) >> (in[3] & 63);
  out[0] = __builtin_popcount(a) + b; out[1] = a ? __builtin_clz(a) : 32; out[2] = w ? __builtin_ctzl(w << n | 1ul << 63) : 64;
  out[3] = __builtin_bitreverse32(a); out[4] = __builtin_bswap32(b); out[5] = __builtin_rotateleft32(a, n);
  out[6] = (a & b) | (~a & in[3]); out[7] = (a >> n) & ((1u << (b & 15)) - 1); out[8] = (int)(a << 7) >> 19;
  out[9] = ~(a ^ b) ^ in[4]; PUT64(5) = (long)w >> n ^ w << (b & 63); PUT64(6) = __builtin_rotateright64(WIDE(0), b);
  out[14] = (a & 0xff00ff) | (b & 0xff) << 8 | (b & 0xff0000) << 8; out[15] = __builtin_clrsb(a) + __builtin_popcountl(w);
}

CASE(integers) {
  int a = in[0], b = in[1], c = in[2];
  out[0] = (long)a * b >> 32; out[1] = (a << 8 >> 8) * (b << 8 >> 8) + c; out[2] = (in[0] >> 8) * (in[1] >> 8);
  out[3] = MAX(MIN(a, b), MIN(MAX(a, b), c)); out[4] = MIN(MIN(in[0], in[1]), in[2]);
  out[5] = __builtin_elementwise_add_sat(a, b); out[6] = __builtin_elementwise_sub_sat(in[0], in[1]);
  out[7] = MAX(in[0], in[1]) - MIN(in[0], in[1]) + in[2];
  PUT64(4) = (long)a * b + WIDE(2); PUT64(5) = WIDE(0) * WIDE(1) - WIDE(3);
  ulong product; out[12] = __builtin_mul_overflow(WIDE(0) >> (c & 63), WIDE(1) >> 20, &product);
  int sum; out[13] = __builtin_sub_overflow(a, b, &sum); PUT64(7) = MAX((long)WIDE(0), (long)WIDE(1)) + MIN(WIDE(2), WIDE(3));
}

CASE(narrow) {
  __global const char *bytes = (__global const char *)in;
  __global const short *shorts = (__global const short *)in;
  for (int k = 0; k < 4; k++) {
    ((__global char *)out)[k * 3] = bytes[in[k] & 31] * 3 + (uchar)bytes[k + 9] / 4;
    ((__global short *)out)[8 + k] = shorts[in[k] & 15] * shorts[k + 1] + (shorts[k] >> (in[7] & 15));
  }
  short2 a = AS(short2, in[0]), b = AS(short2, in[1]);
  ushort2 c = AS(ushort2, in[2]), d = AS(ushort2, in[3]);
  out[8] = AS(uint, MAX(a, b.yx) - (a >> (b & (short)15))); out[9] = AS(uint, c * d + MIN(c, d));
  out[10] = AS(uint, __builtin_elementwise_add_sat(a, b)); out[11] = AS(uint, __builtin_elementwise_sub_sat(c, d));
  out[12] = AS(uint, AS(uchar4, in[4]).wxzy + AS(uchar4, in[5])); out[13] = AS(uint, a < b ? a : -b);
  int dot = in[6];
  for (int k = 0; k < 4; k++) dot += bytes[k] * bytes[k + 4];
  out[14] = dot; out[15] = AS(uint, (short2)(shorts[in[0] & 7], shorts[in[1] & 15]));
}

CASE(floats) {
  float a = AS(float, in[0]), b = AS(float, in[1]), c = (int)in[2] / 65536.0f, d = (int)in[3] / 1e9f;
  PUTF(0, a / b); PUTF(1, __builtin_sqrtf(a)); PUTF(2, __builtin_fmaf(a, -b, c)); PUTF(3, __builtin_floorf(c) - __builtin_ceilf(d));
  PUTF(4, __builtin_rintf(c) + __builtin_truncf(d)); PUTF(5, __builtin_roundf(c)); PUTF(6, __builtin_copysignf(c, a) * 2);
  PUTF(7, MIN(MAX(d + 0.25f, 0.0f), 1.0f) + 1); PUTF(8, __builtin_ldexpf(a, (int)in[4] >> 24)); PUTF(9, MAX(MAX(c, d), -__builtin_fabsf(c * d)) + 1);
  out[10] = (a < b) + 2 * (a >= b) + 4 * __builtin_isunordered(a, b) + 8 * __builtin_isnormal(a) + 16 * !!__builtin_isinf(b) + 32 * __builtin_islessgreater(a, b);
  int exponent; PUTF(11, __builtin_frexpf(c, &exponent)); out[12] = exponent; PUTF(13, 1 / a); PUTF(14, a * b - c);
}

CASE(doubles) {
  double a = AS(double, WIDE(0)), b = AS(double, WIDE(1)), c = (long)WIDE(2) / 1e12, d = (int)in[6] / 1e3;
  PUTD(0, a / b); PUTD(1, __builtin_sqrt(a)); PUTD(2, __builtin_fma(c, d, -c * d)); PUTD(3, __builtin_floor(c) + __builtin_rint(d) * __builtin_ceil(d));
  PUTD(4, MIN(c, d) - __builtin_fabs(a) + 1); PUTD(5, __builtin_ldexp(a, (int)in[7] >> 21)); PUTD(6, __builtin_round(d) / c);
  out[14] = (a < b) + 2 * (a != b) + 4 * __builtin_isfinite(a) + 8 * __builtin_isnormal(b);
}

CASE(conversions) {
  float f = (int)in[0] / 7.0f;
  double d = (long)WIDE(1) / 3.0;
  out[0] = (int)f; out[1] = (uint)__builtin_fabsf(f); PUT64(1) = (long)(f * 1e9f); PUT64(2) = (ulong)__builtin_fabs(d);
  PUTF(6, (float)WIDE(2)); PUTF(7, (float)((long)WIDE(3) >> (in[1] & 63))); PUTF(8, (float)AS(double, WIDE(0))); PUTF(9, (float)(uchar)(in[4] >> 16) + (short)in[5]);
  PUTD(5, (double)WIDE(3) + AS(float, in[1])); out[12] = (int)(d / 4e9); PUTH(13, (half)(f / 1e4f)); PUTH(14, (half)(short)in[6]);
  out[15] = (short)(half)(f / 2e4f);
}

CASE(halves) {
  half2 a = AS(half2, in[0]), b = AS(half2, in[1]);
  half c = (short)in[2] / 256.0f, d = (short)in[3] / 4096.0f;
  half2 sum = a + b.yx, product = a * -b;
  PUTH(0, sum.x); PUTH(1, sum.y); PUTH(2, product.x); PUTH(3, product.y); PUTH(4, c / d); PUTH(5, c - d);
  PUTF(6, __builtin_fmaf(a.y, b.x, (float)in[4])); PUTH(7, __builtin_fmaf(c, d, 0.5f) * 1.0f); PUTF(8, (float)a.x * (float)b.y);
  out[9] = (a.x < b.x) + 2 * (a.y >= b.y) + 4 * (a.x != a.x); PUTH(10, c < d ? a.y : -b.y);
  PUTH(11, __builtin_floorf(c)); PUTH(12, AS(float, in[5])); PUTH(13, __builtin_sqrtf(a.x));
}

CASE(private_arrays) {
  uint large[70], small[6];
  uchar bytes[37];
  for (int k = 0; k < 70; k++) large[k] = in[k & 7] + k;
  for (int k = 0; k < 6; k++) small[k] = in[k] >> k;
  for (int k = 0; k < 37; k++) bytes[k] = in[k & 7] >> (k & 15);
  for (int k = 0; k < 8; k++) {
    large[in[k] % 70] += small[in[k] % 6]++ + bytes[in[k] % 37]--;
    out[k] = large[(in[k] >> 8) % 70];
  }
  uint16 row = (uint16)(*(__global const uint8 *)in, *(__global const uint8 *)in + 1);
  for (int k = 0; k < 3; k++) row[in[k] & 15] += row[in[k + 3] & 15];
  *(__global uint8 *)(out + 8) = row.lo ^ row.hi;
}

typedef struct { uint words[20]; short tag; } Record;
CALLED uint fibonacci(uint n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
CALLED Record stir(Record record, uint by) { record.words[by % 20] ^= by; record.tag += by; return record; }
CALLED void bump(uint *somewhere, uint by) { *somewhere += by; }

CASE(calls) {
  out[0] = in[0] & 1 ? fibonacci(in[1] % 7) : 99;
  Record record = {{in[0], in[1], in[2]}, 5};
  for (uint k = 0; k < (in[3] & 3); k++) record = stir(record, in[4 + k]);
  for (int k = 0; k < 10; k++) out[1 + k] = record.words[2 * k] + record.words[2 * k + 1] + record.tag;
  uint own = 7;
  bump(in[5] & 1 ? (uint *)&own : (uint *)(out + 12), in[6]);
  out[13] = own;
}

static __constant ushort primes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31};
static __constant char *__constant names[] = {"zero", "one", "three"};

CASE(control) {
  uint total = primes[in[0] % 11] + names[in[1] % 3][2];
  for (uint k = 0; k < (in[2] & 7); k++) {
    switch (in[k] % 7) {
    case 0: total += 3;
    case 1: total *= 5; break;
    case 2: continue;
    case 4: if (total & 4) goto done; break;
    case 5: for (uint j = in[k] >> 29; j; j--) { if (total % 5 == j) break; total += j; } break;
    default: total ^= in[7];
    }
    out[1 + k] = total;
  }
done:
  out[0] = total;
}
