// Ways in which waves and workgroups hand values over. RELEASE and ACQUIRE can be made relaxed, to break them.
#ifndef RELEASE
#define RELEASE __ATOMIC_RELEASE
#endif
#ifndef ACQUIRE
#define ACQUIRE __ATOMIC_ACQUIRE
#endif
#define KERNEL __kernel __attribute__((reqd_work_group_size(128, 1, 1))) void
#define ITEM __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define DEVICE __MEMORY_SCOPE_DEVICE
#define WORKGROUP __MEMORY_SCOPE_WRKGRP
#define BARRIER()                                        \
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); \
  __builtin_amdgcn_s_barrier();                          \
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup")

// Each workgroup adds its number to what the one before it left.
KERNEL chain(__global uint *data, __global uint *flags, uint groups) {
  uint value = ITEM;
  if (GROUP) {
    if (ITEM == 0)
      while (!__scoped_atomic_load_n(&flags[GROUP - 1], ACQUIRE, DEVICE)) __builtin_amdgcn_s_sleep(1);
    BARRIER();
    value = data[(GROUP - 1) * 128 + 127 - ITEM];
  }
  data[GROUP * 128 + ITEM] = value + GROUP;
  BARRIER();
  if (ITEM == 0) __scoped_atomic_store_n(&flags[GROUP], 1u, RELEASE, DEVICE);
}

// The last workgroup to finish adds up the parts of all.
KERNEL last_sums(__global uint *data, __global uint *flags, uint groups) {
  __local uint is_last;
  data[GROUP * 128 + ITEM] = ITEM + GROUP;
  BARRIER();
  if (ITEM == 0) {
    is_last = __scoped_atomic_fetch_add(flags, 1u, RELEASE, DEVICE) == groups - 1;
    if (is_last) __scoped_atomic_load_n(flags, ACQUIRE, DEVICE);
  }
  BARRIER();
  if (is_last) {
    uint sum = 0;
    for (uint group = 0; group < groups; group++) sum += data[group * 128 + ITEM];
    data[groups * 128 + ITEM] = sum;
    if (ITEM == 127) flags[0] = 0;
  }
}

// One workgroup at a time adds to all of the data.
KERNEL lock(__global uint *data, __global uint *flags, uint groups) {
  if (ITEM == 0)
    while (__scoped_atomic_exchange_n(flags, 1u, ACQUIRE, DEVICE)) __builtin_amdgcn_s_sleep(1);
  BARRIER();
  data[ITEM] += GROUP + 1;
  BARRIER();
  if (ITEM == 0) __scoped_atomic_store_n(flags, 0u, RELEASE, DEVICE);
}

// All workgroups meet, and then each reads its neighbour's part.
KERNEL grid_barrier(__global uint *data, __global uint *flags, uint groups) {
  data[GROUP * 128 + ITEM] = ITEM * (GROUP + 1);
  BARRIER();
  if (ITEM == 0) {
    __scoped_atomic_fetch_add(flags, 1u, RELEASE, DEVICE);
    while (__scoped_atomic_load_n(flags, ACQUIRE, DEVICE) < groups) __builtin_amdgcn_s_sleep(1);
  }
  BARRIER();
  data[(groups + GROUP) * 128 + ITEM] = data[(GROUP + 1) % groups * 128 + ITEM];
}

// Each work-item has a counter of its own, and whichever of two workgroups comes second adds the pair.
KERNEL pairs(__global uint *data, __global uint *flags, uint groups) {
  uint pair = GROUP / 2 * 128 + ITEM;
  data[GROUP * 128 + ITEM] = ITEM + GROUP;
  if (__scoped_atomic_fetch_add(&flags[pair], 1u, RELEASE, DEVICE)) {
    __scoped_atomic_load_n(&flags[pair], ACQUIRE, DEVICE);
    data[groups * 128 + pair] = ITEM + GROUP + data[(GROUP ^ 1) * 128 + ITEM];
    flags[pair] = 0;
  }
}

// The last work-item hands a value in global memory to the first, behind a flag in LDS.
KERNEL within(__global uint *data, __global uint *flags, uint groups) {
  __local uint ready;
  if (ITEM == 0) ready = 0;
  BARRIER();
  if (ITEM == 127) {
    data[GROUP * 128 + 127] = GROUP + 1;
    __scoped_atomic_store_n(&ready, 1u, RELEASE, WORKGROUP);
  }
  if (ITEM == 0) {
    while (!__scoped_atomic_load_n(&ready, ACQUIRE, WORKGROUP)) __builtin_amdgcn_s_sleep(1);
    data[GROUP * 128] = data[GROUP * 128 + 127];
  }
}
