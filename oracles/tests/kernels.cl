// Kernels for the tests to compile: calls, branches, tables, scratch, and 16-, 32- and 64-bit arithmetic.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

constant float weights[5] = {1, 2.5, 3, 4e10, 5};

__attribute__((noinline)) float weigh(float x, global int *which) {
  return x > 2 ? x * weights[*which % 5] : __builtin_sqrtf(x) / 3;
}

kernel void mixed(global float *a, global double *d, global int *n, local int *shared, global ulong *u) {
  int id = __builtin_amdgcn_workitem_id_x(), history[40];
  for (int i = 0; i < *n; i++) {
    history[i % 40] = n[i];
    a[id] += weigh(a[i], n);
    if (n[i] & 1) d[i] = d[i] * 1.2345 / d[id];
    if (n[i] == 7) u[i] /= u[id] + 0x123456789;
    shared[id] = history[n[id]];
  }
}

kernel void narrow(global half *a, global short2 *s) {
  int id = __builtin_amdgcn_workitem_id_x();
  a[id] = a[id] * a[id + 1] + (half)0.3;
  s[id] = s[id] * s[id + 3] - (short2)(77, -300);
  __atomic_fetch_add((global int *)s, id, 0);
}
