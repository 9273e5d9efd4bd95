; Divides pairs of words: as unsigned, signed and 64-bit integers, and as floats with correct rounding.
define amdgpu_kernel void @shader_main(ptr addrspace(4) %table) #0 !reqd_work_group_size !1 {
entry:
  %out = load ptr addrspace(8), ptr addrspace(4) %table, align 16
  %slot = getelementptr i8, ptr addrspace(4) %table, i64 16
  %in = load ptr addrspace(8), ptr addrspace(4) %slot, align 16
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = shl i32 %id, 2
  %pair_at = shl i32 %id, 3
  %pair = call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %in, i32 %pair_at, i32 0, i32 0)
  %a = extractelement <2 x i32> %pair, i32 0
  %b = extractelement <2 x i32> %pair, i32 1

  %quotient = udiv i32 %a, %b
  call void @llvm.amdgcn.raw.ptr.buffer.store(i32 %quotient, ptr addrspace(8) %out, i32 %at, i32 0, i32 0)
  %remainder = srem i32 %a, %b
  call void @llvm.amdgcn.raw.ptr.buffer.store(i32 %remainder, ptr addrspace(8) %out, i32 %at, i32 512, i32 0)

  %whole = bitcast <2 x i32> %pair to i64
  %divisor = zext i32 %a to i64
  %wide = udiv i64 %whole, %divisor
  %narrow = trunc i64 %wide to i32
  call void @llvm.amdgcn.raw.ptr.buffer.store(i32 %narrow, ptr addrspace(8) %out, i32 %at, i32 1024, i32 0)

  %x = bitcast i32 %a to float
  %y = bitcast i32 %b to float
  %ratio = fdiv float %x, %y
  call void @llvm.amdgcn.raw.ptr.buffer.store(float %ratio, ptr addrspace(8) %out, i32 %at, i32 1536, i32 0)
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="128,128" "amdgpu-ieee"="false" "denormal-fp-math-f32"="ieee"
                  "amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-dispatch-id" "amdgpu-no-implicitarg-ptr"
                  "amdgpu-no-lds-kernel-id" }
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!1 = !{i32 128, i32 1, i32 1}
