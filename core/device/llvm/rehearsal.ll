; The module that a worker compiles when it starts. It is never run. It has a little of what most kernels have,
; so that LLVM goes through the same code: nested loops, a register, a splat, a choice and a gate.

define void @rehearsal(ptr noalias align 64 %out, ptr noalias align 64 %x, i64 %first, i64 %end) #0 {
entry:
  %acc = alloca [16 x float], align 64
  %i.first = trunc i64 %first to i32
  %i.end = trunc i64 %end to i32
  %any = icmp slt i32 %i.first, %i.end
  br i1 %any, label %i.body, label %done
i.body:
  %i = phi i32 [%i.first, %entry], [%i.next, %i.latch]
  %row = call i32 @llvm.smin.i32(i32 %i, i32 99)
  %start = mul nuw nsw i32 %row, 800
  %acc.at = getelementptr inbounds float, ptr %acc, i32 8
  store <8 x float> splat (float 0.), ptr %acc.at, align 4
  br label %r.body
r.body:
  %r = phi i32 [0, %i.body], [%r.next, %r.body]
  %offset = add nuw nsw i32 %start, %r
  %x.at = getelementptr inbounds float, ptr %x, i32 %offset
  %value = load float, ptr %x.at, align 4
  %lane = insertelement <8 x float> poison, float %value, i32 0
  %splat = shufflevector <8 x float> %lane, <8 x float> poison, <8 x i32> zeroinitializer
  %old = load <8 x float>, ptr %acc.at, align 4
  %sum = call <8 x float> @llvm.fmuladd.v8f32(<8 x float> %splat, <8 x float> splat (float 1.5), <8 x float> %old)
  %less = fcmp olt <8 x float> %sum, %splat
  %new = select <8 x i1> %less, <8 x float> %splat, <8 x float> %sum
  store <8 x float> %new, ptr %acc.at, align 4
  %r.next = add nuw nsw i32 %r, 1
  %r.more = icmp slt i32 %r.next, 800
  br i1 %r.more, label %r.body, label %r.done
r.done:
  %gate = icmp slt i32 %i, 100
  br i1 %gate, label %open, label %i.latch
open:
  %out.at = getelementptr inbounds float, ptr %out, i32 %start
  store <8 x float> %new, ptr %out.at, align 4
  br label %i.latch
i.latch:
  %i.next = add nuw nsw i32 %i, 1
  %i.more = icmp slt i32 %i.next, %i.end
  br i1 %i.more, label %i.body, label %done
done:
  ret void
}

attributes #0 = { nounwind "no-builtins" }
