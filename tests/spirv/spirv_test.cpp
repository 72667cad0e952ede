// Both flavours of SPIR-V against the interpreter, and what the devices that run them refuse.

#include <cstring>

#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/format.h>

#include "tests/device/memory_suite.h"
#include "tests/device/op_suite.h"
#include "tests/device/workgroup_suite.h"
#include "tests/spirv/drivers.h"

using namespace ks;
using namespace ks::test;
using Catch::Matchers::ContainsSubstring;

namespace {

/// Two kernels over `n` elements: y = 3 * x, and z = y reversed. They have the names of library functions.
Program scaleAndReverse(const Target& target, DType dtype = kI32) {
  ProgramBuilder build(target);
  Graph& graph = build.graph();
  const Node n = build.size("n", 1 << 30);
  const Node count = cast(n, Scalar::I32);
  const Node x = build.input("x", dtype, n);
  const Node y = build.buffer("y", dtype, n);
  const Node z = build.buffer("z", dtype, n);
  const Node i = graph.range("i", count, AxisKind::Grid);
  const Node j = graph.range("j", count, AxisKind::Grid);
  const Node scaled = build.load(x, i) * cast(build.i32(3), dtype.scalar);
  const Node ready = build.written(y, "printf", build.end(build.store(y, i, scaled), i));
  build.output(z, "main", build.end(build.store(z, j, build.load(ready, count - j - build.i32(1))), j));
  return build.finish();
}

/// Each thread of one workgroup writes its number to a buffer of `length` elements.
Program numbering(const Target& target, AxisKind kind, int64_t threads, int64_t length) {
  ProgramBuilder build(target);
  const Node y = build.buffer("y", kI32, length);
  const Node i = build.graph().range("i", build.i32(threads), kind);
  build.output(y, "number", build.end(build.store(y, i, i), i));
  return build.finish();
}

Program wideCounter(const Target& target) {
  ProgramBuilder build(target);
  const Node y = build.buffer("y", kI64, 1);
  const Node one = build.graph().integer(kI64, 1);
  build.output(y, "count",
               build.graph().make(Op::Atomic, kI64, {y, build.i32(0), one}, argOf(Update::Exchange, "set")));
  return build.finish();
}

/// Why the device does not run a program.
std::string refusal(Device& device, const Program& program, const Sizes& sizes = {}) {
  const Diagnostic error =
      failure(device.execute(program, must(render(program)), randomArguments(program, sizes)));
  CHECK(error.cause == Diagnostic::Cause::Device);
  return error.message;
}

}  // namespace

TEST_CASE("every op on vulkan") {
  ValidatingDevice device("vulkan");
  checkOpSuite(device, device.target(), {.polynomials = Polynomials::WideFloats});
}

TEST_CASE("every op on opencl") {
  ValidatingDevice device("opencl");
  checkOpSuite(device, device.target(), {.polynomials = Polynomials::WideFloats});
}

// A GPU's vectors are taken apart, so their polynomials would only be copies of those above.
TEST_CASE("every op on vectors") {
  ValidatingDevice device(GENERATE("vulkan", "opencl"));
  checkOpSuite(device, device.target(), {.lanes = 2, .polynomials = Polynomials::None});
}

TEST_CASE("tables, branches and atomics") {
  ValidatingDevice device(GENERATE("vulkan", "opencl"));
  checkMemorySuite(device, device.target());
}

TEST_CASE("workgroups on vulkan") {
  ValidatingDevice device("vulkan");
  checkWorkgroupSuite(device, device.target());
}

TEST_CASE("workgroups on opencl") {
  ValidatingDevice device("opencl");
  checkWorkgroupSuite(device, device.target());
}

TEST_CASE("warps on level-zero") {
  ValidatingDevice device("level-zero");
  CHECK(device.target().warpThreads == 16);
  for (const Program& program : workgroupPrograms(device.target())) {
    CAPTURE(program.name);
    // PoCL takes long over each kernel, and an unsigned value travels as a signed one does.
    if (program.kernels[0].warpThreads == 1 || program.root[0].dtype().isUnsigned()) continue;
    checkRuns(device, program, must(makeArguments(program)));
  }
}

TEST_CASE("one module runs at every size, and is timed") {
  ValidatingDevice device(GENERATE("vulkan", "opencl", "level-zero"));
  CAPTURE(device.name());
  const Program program = scaleAndReverse(device.target());
  must(device.compile(program, must(render(program)), {}));
  // The largest has more tasks than a Vulkan device must have workgroups.
  for (const int64_t n : {0, 70001, 1, 37}) {
    const Arguments arguments = randomArguments(program, {{"n", n}});
    must(device.upload(arguments, {}));
    CHECK(must(device.time(1, {})) >= 0);
    checkSameAsInterpreter(must(device.download({})), program, arguments);
  }
  CHECK(must(device.time(600, {})) > 0);
}

TEST_CASE("a program without kernels has a valid module") {
  ValidatingDevice device(GENERATE("vulkan", "opencl", "level-zero"));
  Program program = scaleAndReverse(device.target());
  program.root = program.graph->make(Op::Sink, kVoid, {program.inputs[0].param});
  program.kernels.clear();
  checkRuns(device, program, randomArguments(program, {{"n", 5}}));
}

TEST_CASE("a device runs up to its limits, and refuses what is beyond them") {
  ValidatingDevice device(GENERATE("vulkan", "opencl", "level-zero"));
  CAPTURE(device.name());
  const Target& own = device.target();
  checkRuns(device, numbering(own, AxisKind::Block, own.blockThreads, own.blockThreads), {});

  Target larger = own;
  larger.blockThreads *= 2;
  larger.warpThreads = own.warpThreads == 4 ? 8 : 4;
  CHECK_THAT(refusal(device, numbering(larger, AxisKind::Block, larger.blockThreads, larger.blockThreads)),
             ContainsSubstring(fmt::format("allows {}", own.blockThreads)));
  CHECK_THAT(refusal(device, numbering(larger, AxisKind::Warp, larger.warpThreads, 8)),
             ContainsSubstring("warps of"));
  if (device.name() == "opencl") return;  // PoCL's largest buffer grows with the machine.
  CHECK_THAT(refusal(device, numbering(own, AxisKind::Block, 1, int64_t{1} << 29)),
             ContainsSubstring("the buffer 'y' has 2147483648 bytes, but"));
}

TEST_CASE("the driver's log says why a module does not build") {
  const auto [name, log] =
      GENERATE(std::pair("opencl", "nowhere"), std::pair("level-zero", "shim: OpenCL refused"));
  ValidatingDevice device(name);
  const Program program = numbering(device.target(), AxisKind::Block, 4, 4);
  Code code = must(render(program));
  const Finished assembled =
      runCommand({requireTool("spirv-as"), "--target-env", "spv1.0", "-o", "-", "-"}, R"(
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Linkage
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %kernel "ks_number"
    OpDecorate %missing LinkageAttributes "nowhere" Import
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %missing = OpFunction %void None %signature
    OpFunctionEnd
    %kernel = OpFunction %void None %signature
    %start = OpLabel
    %call = OpFunctionCall %void %missing
    OpReturn
    OpFunctionEnd)");
  code.words.resize(assembled.out.size() / sizeof(uint32_t));
  std::memcpy(code.words.data(), assembled.out.data(), assembled.out.size());
  CHECK_THAT(failure(device.compile(program, code, {})).message, ContainsSubstring(log));
  checkRuns(device, program, {});
}

TEST_CASE("lavapipe's limit on loops is an error, not a wrong result") {
  ValidatingDevice device("vulkan");
  if (!must(probeDevice("vulkan")).description.starts_with("llvmpipe")) return;
  for (const int64_t length : {60'000, 65'535, 65'536, 70'000, 1'000'000}) {
    CAPTURE(length);
    const Program program = numbering(device.target(), AxisKind::Loop, length, length);
    const auto outputs = device.execute(program, must(render(program)), {});
    if (length > 60'000 && !outputs) {
      CHECK_THAT(outputs.error().message, ContainsSubstring("65535 iterations"));
    } else {
      checkSameAsInterpreter(must(outputs), program, {});
    }
  }
}

TEST_CASE("a number picks among several devices") {
  ValidatingDevice second("level-zero:1");
  CHECK(must(probeDevice("level-zero")).description == "Shim over OpenCL, a software driver");
  CHECK(refusal(second, scaleAndReverse(second.target(), kF64), {{"n", 1}}) ==
        "compiling failed: the kernel uses f64, but Shim without f64 has none");
  CHECK(refusal(second, wideCounter(second.target()))
            .ends_with("uses 64-bit atomics, but Shim without f64 has none"));
  CHECK(second.target().cores == 6);
  CHECK(second.target().blockThreads == 256);
  for (const std::string kind : {"vulkan", "opencl", "level-zero"}) {
    CHECK(must(probeDevice(kind + ":99"))
              .reason.starts_with(fmt::format("there is no {}:99: the last is", kind)));
  }
}

TEST_CASE("a missing driver is a reason, and leaves the generic target") {
  const TemporaryFolder nothing;
  const Variable vulkan("VK_DRIVER_FILES", nothing.path());
  const Variable openCl("OCL_ICD_VENDORS", nothing.path());
  const Variable shim("LD_LIBRARY_PATH", LEVEL_ZERO_SHIM);
  for (const char* name : {"vulkan", "opencl", "level-zero"}) {
    CAPTURE(name);
    const Target target = must(deviceTarget(name));
    CHECK(target == must(impliedTarget(name)));
    CHECK_THAT(refusal(*must(openDevice(name)), numbering(target, AxisKind::Block, 4, 4)),
               ContainsSubstring("is not available") && ContainsSubstring("driver is installed"));
  }
}
