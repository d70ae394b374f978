; Images and buffers, which the compute GPUs lack in part.

define amdgpu_ps void @pixel(<8 x i32> inreg %image, <4 x i32> inreg %buffer, i32 %x, i32 %y) {
  %texel = call <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32(i32 15, i32 %x, i32 %y, <8 x i32> %image, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.v4f32(<4 x float> %texel, <4 x i32> %buffer, i32 %x, i32 16, i32 0)
  ret void
}

declare <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32(i32, i32, i32, <8 x i32>, i32, i32)
declare void @llvm.amdgcn.raw.buffer.store.v4f32(<4 x float>, <4 x i32>, i32, i32, i32)
