; Integer and float arithmetic of each width, with constants at the edges of the inline range.

define amdgpu_kernel void @scalar(ptr addrspace(1) %out, i32 %a, i32 %b, i64 %c) {
  %sum = add i32 %a, 64
  %product = mul i32 %sum, %b
  %masked = and i32 %product, 65
  %shifted = ashr i32 %b, %masked
  %less = icmp slt i32 %shifted, -17
  %chosen = select i1 %less, i32 %a, i32 -16
  %wide = sext i32 %chosen to i64
  %mixed = xor i64 %wide, %c
  %total = add i64 %mixed, 81985529216486895
  store i64 %total, ptr addrspace(1) %out
  ret void
}

define i32 @vector(i32 %a, i32 %b, i32 %c) {
  %quotient = udiv i32 %a, %b
  %bits = call i32 @llvm.ctpop.i32(i32 %quotient)
  %least = call i32 @llvm.smin.i32(i32 %bits, i32 %c)
  %saturated = call i32 @llvm.uadd.sat.i32(i32 %least, i32 %a)
  %byte = lshr i32 %b, 8
  %low = and i32 %byte, 255
  %result = or i32 %saturated, %low
  ret i32 %result
}

define float @single(float %a, float %b, float %c) {
  %size = call float @llvm.fabs.f32(float %a)
  %negated = fneg float %b
  %fused = call float @llvm.fma.f32(float %size, float %negated, float 0.5)
  %scaled = call float @llvm.fma.f32(float %fused, float 100.0, float %c)
  %ratio = fdiv float %scaled, %a
  %root = call float @llvm.sqrt.f32(float %ratio)
  ret float %root
}

define double @double(double %a, double %b, i32 %c) {
  %whole = sitofp i32 %c to double
  %sum = fadd double %a, 1.5
  %product = fmul double %sum, -4.0
  %fused = call double @llvm.fma.f64(double %product, double %b, double %whole)
  ret double %fused
}

define half @half(half %a, half %b, i16 %c) {
  %next = add i16 %c, 15360
  %converted = uitofp i16 %next to half
  %sum = fadd half %a, 0xH3800
  %fused = call half @llvm.fma.f16(half %sum, half %b, half %converted)
  ret half %fused
}

define <2 x half> @packed(<2 x half> %a, <2 x half> %b, <2 x i16> %c) {
  %swapped = shufflevector <2 x half> %a, <2 x half> undef, <2 x i32> <i32 1, i32 0>
  %next = add <2 x i16> %c, <i16 1, i16 -17>
  %bits = bitcast <2 x i16> %next to <2 x half>
  %product = fmul <2 x half> %swapped, <half 0xH3800, half 0xH3800>
  %fused = call <2 x half> @llvm.fma.v2f16(<2 x half> %product, <2 x half> %b, <2 x half> %bits)
  ret <2 x half> %fused
}

declare i32 @llvm.ctpop.i32(i32)
declare i32 @llvm.smin.i32(i32, i32)
declare i32 @llvm.uadd.sat.i32(i32, i32)
declare float @llvm.fabs.f32(float)
declare float @llvm.fma.f32(float, float, float)
declare float @llvm.sqrt.f32(float)
declare double @llvm.fma.f64(double, double, double)
declare half @llvm.fma.f16(half, half, half)
declare <2 x half> @llvm.fma.v2f16(<2 x half>, <2 x half>, <2 x half>)
