; Only Cypress and Cayman have a fused multiply-add.

define amdgpu_kernel void @fused(ptr addrspace(1) %out, float %a, float %b, float %c) {
  %r = call float @llvm.fma.f32(float %a, float %b, float %c)
  store float %r, ptr addrspace(1) %out
  ret void
}

declare float @llvm.fma.f32(float, float, float)
