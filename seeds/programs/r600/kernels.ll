; Kernels, for Evergreen and Cayman: the earlier families have no global stores.

@shared = internal addrspace(3) global [64 x i32] undef

define amdgpu_kernel void @copies(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %v0 = load volatile i8, ptr addrspace(1) %in
  store volatile i8 %v0, ptr addrspace(1) %out
  %v1 = load volatile i16, ptr addrspace(1) %in
  store volatile i16 %v1, ptr addrspace(1) %out
  %v2 = load volatile i32, ptr addrspace(1) %in
  store volatile i32 %v2, ptr addrspace(1) %out
  %v3 = load volatile <2 x i32>, ptr addrspace(1) %in
  store volatile <2 x i32> %v3, ptr addrspace(1) %out
  %v4 = load volatile <4 x i32>, ptr addrspace(1) %in
  store volatile <4 x i32> %v4, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @bits(ptr addrspace(1) %out, i32 %i, i32 %j, float %x) {
  %r0 = call i32 @llvm.ctpop.i32(i32 %i)
  %r1 = call i32 @llvm.ctlz.i32(i32 %i, i1 true)
  %r2 = call i32 @llvm.cttz.i32(i32 %j, i1 true)
  %r3 = call i32 @llvm.fshr.i32(i32 %i, i32 %j, i32 5)
  store volatile i32 %r0, ptr addrspace(1) %out
  store volatile i32 %r1, ptr addrspace(1) %out
  store volatile i32 %r2, ptr addrspace(1) %out
  store volatile i32 %r3, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @bit_fields(ptr addrspace(1) %out, i32 %i, i32 %j, float %x) {
  %a = shl i32 %i, 24
  %r0 = ashr i32 %a, 24
  %b = lshr i32 %j, 5
  %r1 = and i32 %b, 1023
  %c = xor i32 %i, %j
  %d = and i32 %c, %r0
  %r2 = xor i32 %d, %j
  store volatile i32 %r0, ptr addrspace(1) %out
  store volatile i32 %r1, ptr addrspace(1) %out
  store volatile i32 %r2, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @carries(ptr addrspace(1) %out, i64 %a, i64 %b) {
  %sum = add i64 %a, %b
  %difference = sub i64 %a, %b
  store volatile i64 %sum, ptr addrspace(1) %out
  store volatile i64 %difference, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @narrow_products(ptr addrspace(1) %out, i32 %i, i32 %j, float %x) {
  %a = and i32 %i, 16777215
  %b = and i32 %j, 16777215
  %wide_a = zext i32 %a to i64
  %wide_b = zext i32 %b to i64
  %r0 = mul i64 %wide_a, %wide_b
  %p = mul i32 %a, %a
  %r1 = add i32 %p, %j
  %c = ashr i32 %i, 8
  %d = ashr i32 %j, 8
  %wide_c = sext i32 %c to i64
  %wide_d = sext i32 %d to i64
  %r2 = mul i64 %wide_c, %wide_d
  %q = mul i32 %c, %c
  %r3 = add i32 %q, %j
  store volatile i64 %r0, ptr addrspace(1) %out
  store volatile i32 %r1, ptr addrspace(1) %out
  store volatile i64 %r2, ptr addrspace(1) %out
  store volatile i32 %r3, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @halves(ptr addrspace(1) %out, i32 %i, i32 %j, float %x) {
  %h = fptrunc float %x to half
  %l = load volatile half, ptr addrspace(1) %out
  %f = fpext half %l to float
  %r = call float @llvm.fmuladd.f32(float %f, float %x, float %f)
  store volatile half %h, ptr addrspace(1) %out
  store volatile float %r, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @local_memory(ptr addrspace(1) %out, i32 %i, i32 %j, float %x) {
  %at = getelementptr i32, ptr addrspace(3) @shared, i32 %i
  store volatile i32 %j, ptr addrspace(3) %at
  store volatile i16 2, ptr addrspace(3) %at
  store volatile i8 3, ptr addrspace(3) %at
  call void @llvm.r600.group.barrier()
  %w = load volatile i32, ptr addrspace(3) %at
  store volatile i32 %w, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @local_parts(ptr addrspace(1) %out, i32 %i, i32 %j, float %x) {
  %at = getelementptr i32, ptr addrspace(3) @shared, i32 %i
  %l0 = load volatile i8, ptr addrspace(3) %at
  %r0 = sext i8 %l0 to i32
  %l1 = load volatile i8, ptr addrspace(3) %at
  %r1 = zext i8 %l1 to i32
  %l2 = load volatile i16, ptr addrspace(3) %at
  %r2 = sext i16 %l2 to i32
  %l3 = load volatile i16, ptr addrspace(3) %at
  %r3 = zext i16 %l3 to i32
  store volatile i32 %r0, ptr addrspace(1) %out
  store volatile i32 %r1, ptr addrspace(1) %out
  store volatile i32 %r2, ptr addrspace(1) %out
  store volatile i32 %r3, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @local_atomics(ptr addrspace(1) %out, ptr addrspace(3) %at, i32 %i, i32 %j) {
  %r0 = atomicrmw add ptr addrspace(3) %at, i32 %i monotonic
  %r1 = atomicrmw sub ptr addrspace(3) %at, i32 %r0 monotonic
  %r2 = atomicrmw and ptr addrspace(3) %at, i32 %r1 monotonic
  %r3 = atomicrmw or ptr addrspace(3) %at, i32 %r2 monotonic
  %r4 = atomicrmw xor ptr addrspace(3) %at, i32 %r3 monotonic
  %r5 = atomicrmw min ptr addrspace(3) %at, i32 %r4 monotonic
  %r6 = atomicrmw max ptr addrspace(3) %at, i32 %r5 monotonic
  %r7 = atomicrmw umin ptr addrspace(3) %at, i32 %r6 monotonic
  %r8 = atomicrmw umax ptr addrspace(3) %at, i32 %r7 monotonic
  %r9 = atomicrmw xchg ptr addrspace(3) %at, i32 %r8 monotonic
  %pair = cmpxchg ptr addrspace(3) %at, i32 %i, i32 %r9 monotonic monotonic
  %old = extractvalue {i32, i1} %pair, 0
  store volatile i32 %old, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @local_updates(ptr addrspace(1) %out, ptr addrspace(3) %at, i32 %i, i32 %j) {
  %r0 = atomicrmw add ptr addrspace(3) %at, i32 %i monotonic
  %r1 = atomicrmw sub ptr addrspace(3) %at, i32 %i monotonic
  %r2 = atomicrmw and ptr addrspace(3) %at, i32 %i monotonic
  %r3 = atomicrmw or ptr addrspace(3) %at, i32 %i monotonic
  %r4 = atomicrmw xor ptr addrspace(3) %at, i32 %i monotonic
  %r5 = atomicrmw min ptr addrspace(3) %at, i32 %i monotonic
  %r6 = atomicrmw max ptr addrspace(3) %at, i32 %i monotonic
  %r7 = atomicrmw umin ptr addrspace(3) %at, i32 %i monotonic
  %r8 = atomicrmw umax ptr addrspace(3) %at, i32 %i monotonic
  %r9 = atomicrmw xchg ptr addrspace(3) %at, i32 %i monotonic
  %pair = cmpxchg ptr addrspace(3) %at, i32 %i, i32 %j monotonic monotonic
  store i32 %j, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @global_updates(ptr addrspace(1) %out, ptr addrspace(1) %at, i32 %i, i32 %j) {
  %r0 = atomicrmw add ptr addrspace(1) %at, i32 %i monotonic
  %r1 = atomicrmw sub ptr addrspace(1) %at, i32 %i monotonic
  %r2 = atomicrmw and ptr addrspace(1) %at, i32 %i monotonic
  %r3 = atomicrmw or ptr addrspace(1) %at, i32 %i monotonic
  %r4 = atomicrmw xor ptr addrspace(1) %at, i32 %i monotonic
  %r5 = atomicrmw min ptr addrspace(1) %at, i32 %i monotonic
  %r6 = atomicrmw max ptr addrspace(1) %at, i32 %i monotonic
  %r7 = atomicrmw umin ptr addrspace(1) %at, i32 %i monotonic
  %r8 = atomicrmw umax ptr addrspace(1) %at, i32 %i monotonic
  %r9 = atomicrmw xchg ptr addrspace(1) %at, i32 %i monotonic
  %pair = cmpxchg ptr addrspace(1) %at, i32 %i, i32 %j monotonic monotonic
  %up = atomicrmw add ptr addrspace(1) %at, i32 1 monotonic
  %down = atomicrmw sub ptr addrspace(1) %at, i32 1 monotonic
  ret void
}

define amdgpu_kernel void @typed_store(ptr addrspace(1) %out, i32 %i, i32 %j, float %x) {
  %v = insertelement <4 x i32> zeroinitializer, i32 %i, i32 0
  %at = insertelement <4 x i32> zeroinitializer, i32 %j, i32 1
  call void @llvm.r600.rat.store.typed(<4 x i32> %v, <4 x i32> %at, i32 3)
  ret void
}

define amdgpu_kernel void @constant_buffer(ptr addrspace(1) %out, i32 %i, i32 %j, float %x) {
  %at = getelementptr <4 x i32>, ptr addrspace(9) null, i32 %i
  %v = load <4 x i32>, ptr addrspace(9) %at
  store volatile <4 x i32> %v, ptr addrspace(1) %out
  ret void
}

declare i32 @llvm.ctlz.i32(i32, i1)
declare i32 @llvm.ctpop.i32(i32)
declare i32 @llvm.cttz.i32(i32, i1)
declare float @llvm.fmuladd.f32(float, float, float)
declare i32 @llvm.fshr.i32(i32, i32, i32)
declare void @llvm.r600.group.barrier()
declare void @llvm.r600.rat.store.typed(<4 x i32>, <4 x i32>, i32)
