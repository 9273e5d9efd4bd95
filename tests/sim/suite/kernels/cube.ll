; Samples a cube in the direction whose x, y and z are the invocation's digits in base 5, less 2.
define amdgpu_kernel void @shader_main(ptr addrspace(4) %table) #0 !reqd_work_group_size !1 {
entry:
  %out = load ptr addrspace(8), ptr addrspace(4) %table, align 16
  %slot = getelementptr i8, ptr addrspace(4) %table, i64 16
  %image = load <8 x i32>, ptr addrspace(4) %slot, align 16
  %sampler_slot = getelementptr i8, ptr addrspace(4) %table, i64 48
  %sampler = load <4 x i32>, ptr addrspace(4) %sampler_slot, align 16
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = shl i32 %id, 2
  %one = insertelement <3 x i32> poison, i32 %id, i32 0
  %three = shufflevector <3 x i32> %one, <3 x i32> poison, <3 x i32> zeroinitializer
  %shifted = udiv <3 x i32> %three, <i32 1, i32 5, i32 25>
  %digits = urem <3 x i32> %shifted, splat (i32 5)
  %centred = sub <3 x i32> %digits, splat (i32 2)
  %direction = sitofp <3 x i32> %centred to <3 x float>
  %x = extractelement <3 x float> %direction, i32 0
  %y = extractelement <3 x float> %direction, i32 1
  %z = extractelement <3 x float> %direction, i32 2

  %face = call float @llvm.amdgcn.cubeid(float %x, float %y, float %z)
  %sc = call float @llvm.amdgcn.cubesc(float %x, float %y, float %z)
  %tc = call float @llvm.amdgcn.cubetc(float %x, float %y, float %z)
  %major = call float @llvm.amdgcn.cubema(float %x, float %y, float %z)
  %length = call float @llvm.fabs(float %major)
  %scale = call float @llvm.amdgcn.rcp(float %length)
  %s = call float @llvm.fma(float %sc, float %scale, float 1.5)
  %t = call float @llvm.fma(float %tc, float %scale, float 1.5)
  %texel = call float @llvm.amdgcn.image.sample.lz.cube.f32.f32(i32 1, float %s, float %t, float %face,
      <8 x i32> %image, <4 x i32> %sampler, i1 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store(float %texel, ptr addrspace(8) %out, i32 %at, i32 0, i32 0)
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="128,128" "amdgpu-ieee"="false" "denormal-fp-math-f32"="preserve-sign"
                  "amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-dispatch-id" "amdgpu-no-implicitarg-ptr"
                  "amdgpu-no-lds-kernel-id" }
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!1 = !{i32 128, i32 1, i32 1}
