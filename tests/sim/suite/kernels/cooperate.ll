; Each invocation tallies its Collatz sequence in a private array. It then trades its step count through LDS, and adds
; it to one counter, which LLVM does with a scan across the wave.
@shared = internal addrspace(3) global [128 x i32] poison

define amdgpu_kernel void @shader_main(ptr addrspace(4) %table) #0 !reqd_work_group_size !1 {
entry:
  %out = load ptr addrspace(8), ptr addrspace(4) %table, align 16
  %slot = getelementptr i8, ptr addrspace(4) %table, i64 16
  %counter = load ptr addrspace(8), ptr addrspace(4) %slot, align 16
  %tally = alloca [100 x i32], addrspace(5)
  call void @llvm.memset(ptr addrspace(5) %tally, i8 0, i32 400, i1 true)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = shl i32 %id, 2
  %start = add i32 %id, 2
  br label %loop

loop:
  %n = phi i32 [%start, %entry], [%next, %loop]
  %steps = phi i32 [1, %entry], [%more, %loop]
  %bucket = urem i32 %n, 100
  %cell = getelementptr i32, ptr addrspace(5) %tally, i32 %bucket
  %seen = load volatile i32, ptr addrspace(5) %cell
  %seen_more = add i32 %seen, 1
  store volatile i32 %seen_more, ptr addrspace(5) %cell
  %odd = trunc i32 %n to i1
  %half = lshr i32 %n, 1
  %triple = mul i32 %n, 3
  %up = add i32 %triple, 1
  %next = select i1 %odd, i32 %up, i32 %half
  %more = add i32 %steps, 1
  %done = icmp eq i32 %next, 1
  br i1 %done, label %trade, label %loop

trade:
  %twos_cell = getelementptr i32, ptr addrspace(5) %tally, i32 2
  %twos = load volatile i32, ptr addrspace(5) %twos_cell
  call void @llvm.amdgcn.raw.ptr.buffer.store(i32 %twos, ptr addrspace(8) %out, i32 %at, i32 0, i32 0)

  %mine = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store i32 %steps, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %other = xor i32 %id, 127
  %theirs = getelementptr i32, ptr addrspace(3) @shared, i32 %other
  %traded = load i32, ptr addrspace(3) %theirs
  call void @llvm.amdgcn.raw.ptr.buffer.store(i32 %traded, ptr addrspace(8) %out, i32 %at, i32 512, i32 0)

  %before = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add(i32 %steps, ptr addrspace(8) %counter, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store(i32 %before, ptr addrspace(8) %out, i32 %at, i32 1024, i32 0)
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="128,128" "amdgpu-ieee"="false" "denormal-fp-math-f32"="preserve-sign"
                  "amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-dispatch-id" "amdgpu-no-implicitarg-ptr"
                  "amdgpu-no-lds-kernel-id" }
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!1 = !{i32 128, i32 1, i32 1}
