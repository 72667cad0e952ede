// Raw code in each language. The interpreter cannot run it, so the answers are computed here.

#include <bit>

#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/device/programs.h"
#include "tests/support/tools.h"

using namespace ks;
using namespace ks::test;
using Catch::Matchers::ContainsSubstring;

namespace {

constexpr int64_t kCount = 64;

/// y[i] = raw(raw(i, 5), 5), so that one text is in the kernel twice.
Program rawProgram(const Target& target, Language language, std::string_view code) {
  ProgramBuilder build(target);
  const Nest nest = build.nest("all", 2, kCount / 2);
  const auto raw = [&](Node x) {
    return build.graph().make(Op::Raw, kI32, {x, build.i32(5)}, argOf(language, code));
  };
  const Node y = build.buffer("y", kI32, kCount);
  build.output(y, "main", build.end(build.store(y, nest.counter, raw(raw(nest.counter))), nest));
  return build.finish();
}

/// A build without LLVM has no `cpu`.
bool isAvailable(std::string_view device) {
  const DeviceInfo info = must(probeDevice(device));
  if (!info.available && device != "cpu") skipWithout(info.name + ": " + info.reason);
  return info.available;
}

struct Sample {
  std::string_view device;
  Language language;
  std::string_view code;
  int (*answer)(int x) = nullptr;
  std::string_view refusal;
};

int countBits(int x) { return std::popcount(static_cast<unsigned>(x)); }
int atLeastFive(int x) { return std::max(x, 5); }
int halveAboveFive(int x) { return x > 5 ? x / 2 : x; }

using enum Language;

const std::array kSamples{
    Sample{"cpu", Llvm, "$0 = call i32 @llvm.ctpop.i32(i32 $1)", countBits},
    Sample{
        "cpu", Llvm,
        "%above = icmp sgt i32 $1, $2\nbr i1 %above, label %halve, label %done\n"
        "halve:\n%half = sdiv i32 $1, 2\nbr label %done\ndone:\n$0 = phi i32 [$1, %entry], [%half, %halve]",
        halveAboveFive},
    Sample{"ptx-sim", Ptx, "popc.b32 $0, $1;", countBits},
    Sample{"ptx-sim", Ptx,
           ".reg .pred small; mov.s32 $0, $1; setp.le.s32 small, $1, $2; @small bra $$done;\nshr.s32 $0, $1, "
           "1;\n$done:",
           halveAboveFive},
    Sample{"vulkan", Spirv, "$0 = OpBitCount $1", countBits},
    Sample{"vulkan", Spirv, "$0 = SMax $1 $2", atLeastFive},
    Sample{"opencl", Spirv, "$0 = s_max $1 $2", atLeastFive},
};

const std::array kMistakes{
    Sample{"cpu", Ptx, "popc.b32 $0, $1;", {}, "it is raw.ptx, and the target host takes raw.llvm"},
    Sample{"vulkan", Llvm, "$0 = add i32 $1, 1", {}, "it is raw.llvm, and the target vulkan takes raw.spirv"},
    Sample{"ptx-sim", Ptx, "add.s32 $0, $1, $3;", {}, "it names $3, but has 2 operands"},
    Sample{"ptx-sim", Ptx, "mov.s32 $0, $99999999999999999999999;", {}, "but has 2 operands"},
    Sample{"ptx-sim", Ptx, "mov.s32 $1, $2; // $", {}, "it never sets $0"},
    Sample{"ptx-sim", Ptx, "frobnicate.s32 $0, $1;", {}, "frobnicate"},
    Sample{"ptx-sim", Ptx, "cvt.rn.satfinite.e4m3x2.f32 $0, $1, $2;", {}, "needs sm_89 or later"},
    Sample{"cpu", Llvm, "$0 = frobnicate i32 $1", {}, "LLVM cannot read the code"},
    Sample{"cpu", Llvm, "$0 = add i64 1, 2", {}, "LLVM cannot read the code"},
    Sample{"vulkan", Spirv, "OpBitCount $0 $1", {}, "not of the form"},
    Sample{"vulkan", Spirv, "$0 = OpBitCount %1", {}, "not of the form"},
    Sample{"vulkan", Spirv, "$0 = OpFrobnicate $1", {}, "OpFrobnicate"},
    Sample{"vulkan", Spirv, "$0 = s_max $1 $2", {}, "s_max"},
    Sample{"vulkan", Spirv, "$0 = OpIAdd $1", {}, "Expected operand"},
    Sample{"vulkan", Spirv, "$0 = OpNot $1 OpReturn", {}, "it is not one instruction"},
    Sample{"vulkan", Spirv, "$0 = OpFAdd $1 $2", {}, "is not valid SPIR-V"},
    Sample{"opencl", Spirv, "$0 = sin $1", {}, "is not valid SPIR-V"},
};

Result<std::vector<Array>> run(const Sample& sample) {
  const Program program = rawProgram(must(impliedTarget(sample.device)), sample.language, sample.code);
  return render(program).and_then(
      [&](const Code& code) { return must(openDevice(sample.device))->execute(program, code, {}); });
}

}  // namespace

TEST_CASE("raw code runs") {
  for (const Sample& sample : kSamples) {
    CAPTURE(sample.device, sample.code);
    if (!isAvailable(sample.device)) continue;
    const Array y = must(run(sample))[0];
    for (int i = 0; i < kCount; ++i) CHECK(y.integer(i) == sample.answer(sample.answer(i)));
  }
}

TEST_CASE("bad raw code is the input's fault, and says why") {
  const bool hasCpu = isAvailable("cpu");
  for (const Sample& sample : kMistakes) {
    CAPTURE(sample.device, sample.code);
    if (sample.device == "cpu" && !hasCpu) continue;
    const Diagnostic error = failure(run(sample));
    CHECK_THAT(error.message, ContainsSubstring(std::string(sample.refusal)));
    CHECK(error.cause == Diagnostic::Cause::Input);
  }
}
