; Pixel and vertex shaders, which every family can compile.

define amdgpu_ps void @arithmetic(<4 x float> inreg %a, <4 x float> inreg %b) {
  %x = extractelement <4 x float> %a, i32 0
  %y = extractelement <4 x float> %b, i32 1
  %r0 = fadd float %x, 3.5
  %n = fneg float %y
  %m = call float @llvm.fabs.f32(float %x)
  %r1 = fmul float %n, %m
  %r2 = call float @llvm.fmuladd.f32(float %x, float 0.25, float 7.0)
  %r3 = fdiv float %x, %y
  %v0 = insertelement <4 x float> undef, float %r0, i32 0
  %v1 = insertelement <4 x float> %v0, float %r1, i32 1
  %v2 = insertelement <4 x float> %v1, float %r2, i32 2
  %v3 = insertelement <4 x float> %v2, float %r3, i32 3
  call void @llvm.r600.store.swizzle(<4 x float> %v3, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @rounding(<4 x float> inreg %a, <4 x float> inreg %b) {
  %x = extractelement <4 x float> %a, i32 0
  %y = extractelement <4 x float> %b, i32 1
  %r0 = call float @llvm.floor.f32(float %x)
  %r1 = call float @llvm.ceil.f32(float %y)
  %r2 = call float @llvm.trunc.f32(float %x)
  %r3 = call float @llvm.rint.f32(float %y)
  %v0 = insertelement <4 x float> undef, float %r0, i32 0
  %v1 = insertelement <4 x float> %v0, float %r1, i32 1
  %v2 = insertelement <4 x float> %v1, float %r2, i32 2
  %v3 = insertelement <4 x float> %v2, float %r3, i32 3
  call void @llvm.r600.store.swizzle(<4 x float> %v3, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @transcendental(<4 x float> inreg %a, <4 x float> inreg %b) {
  %x = extractelement <4 x float> %a, i32 0
  %y = extractelement <4 x float> %b, i32 1
  %r0 = call float @llvm.sin.f32(float %x)
  %r1 = call float @llvm.cos.f32(float %y)
  %r2 = call float @llvm.exp2.f32(float %x)
  %r3 = call float @llvm.log2.f32(float %y)
  %v0 = insertelement <4 x float> undef, float %r0, i32 0
  %v1 = insertelement <4 x float> %v0, float %r1, i32 1
  %v2 = insertelement <4 x float> %v1, float %r2, i32 2
  %v3 = insertelement <4 x float> %v2, float %r3, i32 3
  call void @llvm.r600.store.swizzle(<4 x float> %v3, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @roots(<4 x float> inreg %a, <4 x float> inreg %b) {
  %x = extractelement <4 x float> %a, i32 0
  %y = extractelement <4 x float> %b, i32 1
  %r0 = call float @llvm.sqrt.f32(float %x)
  %r1 = call float @llvm.r600.recipsqrt.clamped.f32(float %y)
  %r2 = call float @llvm.r600.recipsqrt.ieee.f32(float %x)
  %r3 = call float @llvm.pow.f32(float %x, float %y)
  %v0 = insertelement <4 x float> undef, float %r0, i32 0
  %v1 = insertelement <4 x float> %v0, float %r1, i32 1
  %v2 = insertelement <4 x float> %v1, float %r2, i32 2
  %v3 = insertelement <4 x float> %v2, float %r3, i32 3
  call void @llvm.r600.store.swizzle(<4 x float> %v3, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @extremes(<4 x float> inreg %a, <4 x float> inreg %b) {
  %x = extractelement <4 x float> %a, i32 0
  %y = extractelement <4 x float> %b, i32 1
  %r0 = call float @llvm.minnum.f32(float %x, float %y)
  %r1 = call float @llvm.maxnum.f32(float %x, float 0.5)
  %less = fcmp ult float %x, %y
  %r2 = select i1 %less, float %x, float %y
  %more = fcmp ugt float %x, 9.0
  %r3 = select i1 %more, float %x, float 9.0
  %v0 = insertelement <4 x float> undef, float %r0, i32 0
  %v1 = insertelement <4 x float> %v0, float %r1, i32 1
  %v2 = insertelement <4 x float> %v1, float %r2, i32 2
  %v3 = insertelement <4 x float> %v2, float %r3, i32 3
  call void @llvm.r600.store.swizzle(<4 x float> %v3, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @float_sets(<4 x float> inreg %a, <4 x float> inreg %b) {
  %x = extractelement <4 x float> %a, i32 0
  %y = extractelement <4 x float> %b, i32 1
  %c0 = fcmp oeq float %x, %y
  %r0 = select i1 %c0, float 1.0, float 0.0
  %c1 = fcmp ogt float %x, %y
  %r1 = select i1 %c1, float 1.0, float 0.0
  %c2 = fcmp oge float %x, %y
  %r2 = select i1 %c2, float 1.0, float 0.0
  %c3 = fcmp une float %x, %y
  %r3 = select i1 %c3, float 1.0, float 0.0
  %v0 = insertelement <4 x float> undef, float %r0, i32 0
  %v1 = insertelement <4 x float> %v0, float %r1, i32 1
  %v2 = insertelement <4 x float> %v1, float %r2, i32 2
  %v3 = insertelement <4 x float> %v2, float %r3, i32 3
  call void @llvm.r600.store.swizzle(<4 x float> %v3, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @float_masks(<4 x float> inreg %a, <4 x float> inreg %b) {
  %x = extractelement <4 x float> %a, i32 0
  %y = extractelement <4 x float> %b, i32 1
  %c0 = fcmp oeq float %x, %y
  %r0 = select i1 %c0, i32 -1, i32 0
  %c1 = fcmp ogt float %x, %y
  %r1 = select i1 %c1, i32 -1, i32 0
  %c2 = fcmp oge float %x, %y
  %r2 = select i1 %c2, i32 -1, i32 0
  %c3 = fcmp une float %x, %y
  %r3 = select i1 %c3, i32 -1, i32 0
  %v0 = insertelement <4 x i32> undef, i32 %r0, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %r1, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %r2, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %r3, i32 3
  %out = bitcast <4 x i32> %v3 to <4 x float>
  call void @llvm.r600.store.swizzle(<4 x float> %out, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @float_choices(<4 x float> inreg %a, <4 x float> inreg %b) {
  %x = extractelement <4 x float> %a, i32 0
  %y = extractelement <4 x float> %b, i32 1
  %c0 = fcmp oeq float %x, 0.0
  %r0 = select i1 %c0, float %y, float 5.0
  %c1 = fcmp ogt float %x, 0.0
  %r1 = select i1 %c1, float %y, float 5.0
  %c2 = fcmp oge float %x, 0.0
  %r2 = select i1 %c2, float %y, float 5.0
  %v0 = insertelement <4 x float> undef, float %r0, i32 0
  %v1 = insertelement <4 x float> %v0, float %r1, i32 1
  %v2 = insertelement <4 x float> %v1, float %r2, i32 2
  call void @llvm.r600.store.swizzle(<4 x float> %v2, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @signed_sets(<4 x float> inreg %a, <4 x float> inreg %b) {
  %x = extractelement <4 x float> %a, i32 0
  %y = extractelement <4 x float> %b, i32 1
  %i = bitcast float %x to i32
  %j = bitcast float %y to i32
  %c0 = icmp eq i32 %i, %j
  %r0 = select i1 %c0, i32 -1, i32 0
  %c1 = icmp sgt i32 %i, %j
  %r1 = select i1 %c1, i32 -1, i32 0
  %c2 = icmp sge i32 %i, %j
  %r2 = select i1 %c2, i32 -1, i32 0
  %c3 = icmp ne i32 %i, %j
  %r3 = select i1 %c3, i32 -1, i32 0
  %v0 = insertelement <4 x i32> undef, i32 %r0, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %r1, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %r2, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %r3, i32 3
  %out = bitcast <4 x i32> %v3 to <4 x float>
  call void @llvm.r600.store.swizzle(<4 x float> %out, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @unsigned_sets(<4 x float> inreg %a, <4 x float> inreg %b) {
  %x = extractelement <4 x float> %a, i32 0
  %y = extractelement <4 x float> %b, i32 1
  %i = bitcast float %x to i32
  %j = bitcast float %y to i32
  %c0 = icmp ugt i32 %i, %j
  %r0 = select i1 %c0, i32 -1, i32 0
  %c1 = icmp uge i32 %i, %j
  %r1 = select i1 %c1, i32 -1, i32 0
  %v0 = insertelement <4 x i32> undef, i32 %r0, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %r1, i32 1
  %out = bitcast <4 x i32> %v1 to <4 x float>
  call void @llvm.r600.store.swizzle(<4 x float> %out, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @integer_choices(<4 x float> inreg %a, <4 x float> inreg %b) {
  %x = extractelement <4 x float> %a, i32 0
  %y = extractelement <4 x float> %b, i32 1
  %i = bitcast float %x to i32
  %j = bitcast float %y to i32
  %c0 = icmp eq i32 %i, 0
  %r0 = select i1 %c0, i32 %j, i32 77
  %c1 = icmp sgt i32 %i, 0
  %r1 = select i1 %c1, i32 %j, i32 77
  %c2 = icmp sge i32 %i, 0
  %r2 = select i1 %c2, i32 %j, i32 77
  %v0 = insertelement <4 x i32> undef, i32 %r0, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %r1, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %r2, i32 2
  %out = bitcast <4 x i32> %v2 to <4 x float>
  call void @llvm.r600.store.swizzle(<4 x float> %out, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @integers(<4 x float> inreg %a, <4 x float> inreg %b) {
  %x = extractelement <4 x float> %a, i32 0
  %y = extractelement <4 x float> %b, i32 1
  %i = bitcast float %x to i32
  %j = bitcast float %y to i32
  %r0 = add i32 %i, %j
  %r1 = sub i32 %i, %j
  %r2 = mul i32 %i, %j
  %r3 = xor i32 %i, -1
  %v0 = insertelement <4 x i32> undef, i32 %r0, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %r1, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %r2, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %r3, i32 3
  %out = bitcast <4 x i32> %v3 to <4 x float>
  call void @llvm.r600.store.swizzle(<4 x float> %out, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @logic(<4 x float> inreg %a, <4 x float> inreg %b) {
  %x = extractelement <4 x float> %a, i32 0
  %y = extractelement <4 x float> %b, i32 1
  %i = bitcast float %x to i32
  %j = bitcast float %y to i32
  %r0 = and i32 %i, %j
  %r1 = or i32 %i, %j
  %r2 = xor i32 %i, %j
  %v0 = insertelement <4 x i32> undef, i32 %r0, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %r1, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %r2, i32 2
  %out = bitcast <4 x i32> %v2 to <4 x float>
  call void @llvm.r600.store.swizzle(<4 x float> %out, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @shifts(<4 x float> inreg %a, <4 x float> inreg %b) {
  %x = extractelement <4 x float> %a, i32 0
  %y = extractelement <4 x float> %b, i32 1
  %i = bitcast float %x to i32
  %j = bitcast float %y to i32
  %r0 = shl i32 %i, %j
  %r1 = lshr i32 %i, %j
  %r2 = ashr i32 %i, %j
  %v0 = insertelement <4 x i32> undef, i32 %r0, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %r1, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %r2, i32 2
  %out = bitcast <4 x i32> %v2 to <4 x float>
  call void @llvm.r600.store.swizzle(<4 x float> %out, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @integer_extremes(<4 x float> inreg %a, <4 x float> inreg %b) {
  %x = extractelement <4 x float> %a, i32 0
  %y = extractelement <4 x float> %b, i32 1
  %i = bitcast float %x to i32
  %j = bitcast float %y to i32
  %r0 = call i32 @llvm.smin.i32(i32 %i, i32 %j)
  %r1 = call i32 @llvm.smax.i32(i32 %i, i32 %j)
  %r2 = call i32 @llvm.umin.i32(i32 %i, i32 %j)
  %r3 = call i32 @llvm.umax.i32(i32 %i, i32 %j)
  %v0 = insertelement <4 x i32> undef, i32 %r0, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %r1, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %r2, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %r3, i32 3
  %out = bitcast <4 x i32> %v3 to <4 x float>
  call void @llvm.r600.store.swizzle(<4 x float> %out, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @division(<4 x float> inreg %a, <4 x float> inreg %b) {
  %x = extractelement <4 x float> %a, i32 0
  %y = extractelement <4 x float> %b, i32 1
  %i = bitcast float %x to i32
  %j = bitcast float %y to i32
  %r0 = udiv i32 %i, %j
  %r1 = sdiv i32 %i, 7
  %v0 = insertelement <4 x i32> undef, i32 %r0, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %r1, i32 1
  %out = bitcast <4 x i32> %v1 to <4 x float>
  call void @llvm.r600.store.swizzle(<4 x float> %out, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @to_integer(<4 x float> inreg %a, <4 x float> inreg %b) {
  %x = extractelement <4 x float> %a, i32 0
  %y = extractelement <4 x float> %b, i32 1
  %r0 = fptosi float %x to i32
  %r1 = fptoui float %y to i32
  %v0 = insertelement <4 x i32> undef, i32 %r0, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %r1, i32 1
  %out = bitcast <4 x i32> %v1 to <4 x float>
  call void @llvm.r600.store.swizzle(<4 x float> %out, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @to_float(<4 x float> inreg %a, <4 x float> inreg %b) {
  %x = extractelement <4 x float> %a, i32 0
  %y = extractelement <4 x float> %b, i32 1
  %i = bitcast float %x to i32
  %j = bitcast float %y to i32
  %r0 = sitofp i32 %i to float
  %r1 = uitofp i32 %j to float
  %v0 = insertelement <4 x float> undef, float %r0, i32 0
  %v1 = insertelement <4 x float> %v0, float %r1, i32 1
  call void @llvm.r600.store.swizzle(<4 x float> %v1, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @vectors(<4 x float> inreg %a, <4 x float> inreg %b) {
  %d = call float @llvm.r600.dot4(<4 x float> %a, <4 x float> %b)
  %c = call <4 x float> @llvm.r600.cube(<4 x float> %a)
  %v = insertelement <4 x float> %c, float %d, i32 2
  call void @llvm.r600.kill(float %d)
  call void @llvm.r600.store.swizzle(<4 x float> %v, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @constants(<4 x float> inreg %a, <4 x float> inreg %b) {
  %x = extractelement <4 x float> %a, i32 0
  %y = extractelement <4 x float> %b, i32 1
  %c = load <4 x float>, ptr addrspace(8) getelementptr (<4 x float>, ptr addrspace(8) null, i32 3)
  %d = load <4 x float>, ptr addrspace(9) getelementptr (<4 x float>, ptr addrspace(9) null, i32 40)
  %k = extractelement <4 x float> %c, i32 2
  %l = extractelement <4 x float> %d, i32 3
  %r0 = fadd float %k, %l
  %r1 = fmul float %x, %l
  %v0 = insertelement <4 x float> undef, float %r0, i32 0
  %v1 = insertelement <4 x float> %v0, float %r1, i32 1
  call void @llvm.r600.store.swizzle(<4 x float> %v1, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @indexing(<4 x float> inreg %a, <4 x float> inreg %b) {
  %x = extractelement <4 x float> %a, i32 0
  %y = extractelement <4 x float> %b, i32 1
  %i = bitcast float %x to i32
  %j = bitcast float %y to i32
  %r0 = extractelement <4 x float> %b, i32 %i
  %w = insertelement <4 x float> %a, float %y, i32 %j
  %r1 = extractelement <4 x float> %w, i32 2
  %v0 = insertelement <4 x float> undef, float %r0, i32 0
  %v1 = insertelement <4 x float> %v0, float %r1, i32 1
  call void @llvm.r600.store.swizzle(<4 x float> %v1, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @samples(<4 x float> inreg %a, <4 x float> inreg %b) {
  %t0 = call <4 x float> @llvm.r600.tex(<4 x float> %a, i32 1, i32 2, i32 3, i32 4, i32 9, i32 1, i32 0, i32 0, i32 1)
  %t1 = call <4 x float> @llvm.r600.texc(<4 x float> %t0, i32 2, i32 2, i32 3, i32 5, i32 10, i32 1, i32 0, i32 1, i32 1)
  call void @llvm.r600.store.swizzle(<4 x float> %t1, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @loop(<4 x float> inreg %a, <4 x float> inreg %b) {
start:
  %x = extractelement <4 x float> %a, i32 0
  %y = extractelement <4 x float> %b, i32 1
  %i = bitcast float %x to i32
  %j = bitcast float %y to i32
  br label %again
again:
  %n = phi i32 [0, %start], [%next, %join]
  %v = phi <4 x float> [%a, %start], [%w, %join]
  %odd = icmp sgt i32 %n, %j
  br i1 %odd, label %sample, label %other
sample:
  %t = call <4 x float> @llvm.r600.tex(<4 x float> %v, i32 0, i32 0, i32 0, i32 0, i32 0, i32 1, i32 1, i32 1, i32 1)
  br label %join
other:
  %u = call <4 x float> @llvm.r600.texc(<4 x float> %v, i32 0, i32 0, i32 0, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1)
  br label %join
join:
  %w = phi <4 x float> [%t, %sample], [%u, %other]
  %next = add i32 %n, 1
  %more = icmp slt i32 %next, %i
  br i1 %more, label %again, label %done
done:
  call void @llvm.r600.store.swizzle(<4 x float> %w, i32 0, i32 0)
  ret void
}

define amdgpu_vs void @vertex(<4 x float> inreg %unused, <4 x float> inreg %a, <4 x float> inreg %b) {
  %sum = fadd <4 x float> %a, %b
  call void @llvm.r600.store.stream.output(<4 x float> %sum, i32 3, i32 1, i32 15)
  call void @llvm.r600.store.swizzle(<4 x float> %sum, i32 60, i32 1)
  call void @llvm.r600.store.swizzle(<4 x float> %b, i32 2, i32 2)
  ret void
}

declare float @llvm.ceil.f32(float)
declare float @llvm.cos.f32(float)
declare float @llvm.exp2.f32(float)
declare float @llvm.fabs.f32(float)
declare float @llvm.floor.f32(float)
declare float @llvm.fmuladd.f32(float, float, float)
declare float @llvm.log2.f32(float)
declare float @llvm.maxnum.f32(float, float)
declare float @llvm.minnum.f32(float, float)
declare float @llvm.pow.f32(float, float)
declare <4 x float> @llvm.r600.cube(<4 x float>)
declare float @llvm.r600.dot4(<4 x float>, <4 x float>)
declare void @llvm.r600.kill(float)
declare float @llvm.r600.recipsqrt.clamped.f32(float)
declare float @llvm.r600.recipsqrt.ieee.f32(float)
declare void @llvm.r600.store.stream.output(<4 x float>, i32, i32, i32)
declare void @llvm.r600.store.swizzle(<4 x float>, i32, i32)
declare <4 x float> @llvm.r600.tex(<4 x float>, i32, i32, i32, i32, i32, i32, i32, i32, i32)
declare <4 x float> @llvm.r600.texc(<4 x float>, i32, i32, i32, i32, i32, i32, i32, i32, i32)
declare float @llvm.rint.f32(float)
declare float @llvm.sin.f32(float)
declare i32 @llvm.smax.i32(i32, i32)
declare i32 @llvm.smin.i32(i32, i32)
declare float @llvm.sqrt.f32(float)
declare float @llvm.trunc.f32(float)
declare i32 @llvm.umax.i32(i32, i32)
declare i32 @llvm.umin.i32(i32, i32)
