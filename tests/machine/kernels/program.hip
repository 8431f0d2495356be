// What HIP has and OpenCL C lacks: pointers to functions, recursion, a growing stack and variables of the module.
#define DEVICE __attribute__((device))
#define CALLED DEVICE __attribute__((noinline))
#define SHARED __attribute__((shared))
#define KERNEL extern "C" __attribute__((global)) void
#define LID __builtin_amdgcn_workitem_id_x()
#define GID (__builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + LID)

CALLED int twice(int x) { return 2 * x; }
CALLED int square(int x) { return x * x; }
CALLED int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
DEVICE int (*operations[])(int) = {twice, square, fibonacci};

struct Shape { DEVICE virtual int corners() const { return 0; } };
struct Box : Shape { DEVICE int corners() const override { return 4; } };
CALLED int corners_of(const Shape *shape) { return shape->corners(); }

KERNEL indirect(int *out) {
  Shape round;
  Box box;
  out[GID] = operations[GID % 3](GID % 8) + 100 * corners_of(GID & 1 ? &box : &round);
}

CALLED int sum_below(int n) {
  volatile int *numbers = (volatile int *)__builtin_alloca(4 * n);
  int total = 0;
  for (int k = 0; k < n; k++) numbers[k] = k;
  for (int k = 0; k < n; k++) total += numbers[k];
  return total;
}

KERNEL growing(int *out) { out[GID] = sum_below(GID % 11); }

DEVICE int visitors, first_ticket = 500;
KERNEL variables(int *out, int step) { out[GID] = first_ticket + __atomic_fetch_add(&visitors, step, __ATOMIC_RELAXED); }

extern SHARED int dynamic[];
CALLED int neighbour(int x) {
  static SHARED int row[128];
  row[LID] = x;
  dynamic[LID] = 1000;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  return row[LID ^ 64] + dynamic[LID ^ 1];
}

KERNEL lds_in_a_function(int *out) { out[GID] = neighbour(GID); }
KERNEL lds_in_it_again(int *out) { out[GID] = neighbour(1); }
