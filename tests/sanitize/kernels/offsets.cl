// Each kernel stores to p[some index - start], where `start` brings a right index back into a small buffer.
#define KERNEL(name) __kernel void name(__global uint *p, uint row, uint stride, long start)
#define ITEM __builtin_amdgcn_workitem_id_x()
#define AT(index) (p - start)[index] = ITEM

KERNEL(unsigned_product) { AT(row * stride + ITEM); }
KERNEL(signed_product) { AT((int)row * (int)stride + (int)ITEM); }
KERNEL(product_in_each_lane) { AT((row + (ITEM >> 6)) * stride + ITEM); }
KERNEL(widened_too_late) { AT((long)((int)row * (int)stride) + ITEM); }
KERNEL(shifted) { AT((row << 16) + ITEM); }
KERNEL(summed) { AT(row * (stride / 4) + (row + (ITEM >> 6)) * (stride / 4 * 3) + ITEM); }
KERNEL(triples) { ((__global uint (*)[3])(p - 3 * start))[row * stride + ITEM][0] = ITEM; }
KERNEL(stepped) {
  uint at = ITEM;
#pragma nounroll
  for (uint turn = 0; turn <= stride >> 14; turn++, at += row << 14)
    if (turn == stride >> 14) AT(at);
}

KERNEL(wide) { AT((ulong)row * stride + ITEM); }
KERNEL(wide_signed) { AT((long)(int)row * (int)stride + (int)ITEM); }
KERNEL(wide_in_each_lane) { AT((ulong)(row + (ITEM >> 6)) * stride + ITEM); }
KERNEL(wide_shift) { AT(((ulong)row << 16) + ITEM); }
KERNEL(wide_triples) { ((__global uint (*)[3])(p - 3 * start))[(ulong)row * stride + ITEM][0] = ITEM; }
KERNEL(wide_by_wide) { AT(((ulong)row * stride + ITEM) * (start != 1 ? 1 : start)); }
KERNEL(backwards) { (p + 63)[-(int)ITEM * (int)(stride >> 16)] = ITEM; }
KERNEL(hash_by_mask) { p[((ITEM + row) * 0x45d9f3b * stride + ITEM) & 63] = 1; }
KERNEL(hash_by_shift) { p[(ITEM + row) * 0x45d9f3b >> 26] = 1; }
KERNEL(hash_by_constant) { p[(ITEM + row) * 0x45d9f3b % 62] = 1; }
KERNEL(hash_by_variable) { p[(ITEM + row) * 0x45d9f3b % (stride >> 10)] = 1; }
KERNEL(hash_signed) { p[31 + (int)((ITEM + row) * 0x45d9f3b) % 32] = 1; }
KERNEL(hash_to_range) { p[(ulong)((ITEM + row) * 0x45d9f3b) * (stride >> 10) >> 32] = 1; }
KERNEL(hash_of_64_bits) { p[(ITEM + row + (ulong)start) * 0x1234567876543211 % 61] = 1; }
