; Loads, stores and atomics in each address space, and control flow that diverges.

@shared = internal addrspace(3) global [256 x i32] undef

define amdgpu_kernel void @global(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(4) %table) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %id
  %four = load <4 x i32>, ptr addrspace(1) %at
  %far = getelementptr i8, ptr addrspace(1) %at, i64 4095
  %byte = load i8, ptr addrspace(1) %far
  %entry = getelementptr i32, ptr addrspace(4) %table, i64 300
  %constant = load i32, ptr addrspace(4) %entry
  %wide = sext i8 %byte to i32
  %sum = add i32 %wide, %constant
  %old = atomicrmw add ptr addrspace(1) %out, i32 %sum seq_cst
  %changed = insertelement <4 x i32> %four, i32 %old, i32 2
  store <4 x i32> %changed, ptr addrspace(1) %at
  ret void
}

define amdgpu_kernel void @local(ptr addrspace(1) %out, i32 %count) {
start:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store i32 %id, ptr addrspace(3) %slot
  call void @llvm.amdgcn.s.barrier()
  br label %loop
loop:
  %i = phi i32 [0, %start], [%next, %loop]
  %other = getelementptr i32, ptr addrspace(3) %slot, i32 %i
  %pair = cmpxchg ptr addrspace(3) %other, i32 %i, i32 %count monotonic monotonic
  %seen = extractvalue {i32, i1} %pair, 0
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %seen
  br i1 %more, label %loop, label %done
done:
  store i32 %seen, ptr addrspace(1) %out
  ret void
}

define i16 @private(i32 %index, i16 %value) {
  %array = alloca [64 x i16], addrspace(5)
  %at = getelementptr i16, ptr addrspace(5) %array, i32 %index
  store volatile i16 %value, ptr addrspace(5) %at
  %first = load volatile i16, ptr addrspace(5) %array
  ret i16 %first
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()
