// The simulator by itself, on PTX written by hand. The expected values follow from the PTX manual.
#include <cstring>

#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/format.h>

#include "device/sim/ptx_sim.h"
#include "tests/support/tools.h"

namespace ks {
namespace {

using Catch::Matchers::ContainsSubstring;

/// A kernel whose `body` starts on line 10, with the address of its one buffer in %out.
std::string kernelOf(std::string_view body, std::string_view name = "k") {
  return fmt::format(R"(.visible .entry {}(.param .u64 out) {{
  .reg .pred %p<4>; .reg .b16 %h<4>; .reg .b32 %r<8>; .reg .b64 %rd<4>, %out;
  .reg .f32 %f<4>; .reg .f64 %fd<4>;
  /* The buffer. */
  ld.param.u64 %out, [out];
  cvta.to.global.u64 %out, %out;
{}
  ret;
}}
)",
                     name, body);
}

constexpr const char* kHeader = ".version 7.0\n.target sm_75\n.address_size 64\n";

Result<std::vector<uint64_t>> simulate(const std::string& text, int words = 1, int blocks = 1,
                                       int threads = 1) {
  const auto sim = openPtxSim();
  KS_TRY(sim->compile({.text = text, .entries = {"k"}}));
  KS_TRY(sim->prepare({.buffers = {{"out", 8 * words}},
                       .launches = {{.buffers = {0}, .tasks = blocks, .blockThreads = threads}}}));
  KS_TRY(sim->launch(0));
  std::vector<uint64_t> result(words);
  std::memcpy(result.data(), sim->memory(0).data(), sim->memory(0).size());
  return result;
}

std::string errorOf(std::string_view body, int threads = 1) {
  const auto result = simulate(kHeader + kernelOf(body), 1, 1, threads);
  return result ? "no error" : result.error().message;
}

struct Case {
  std::string_view code;  ///< Its last instruction sets %p0, %h0, %r0, %rd0, %f0 or %fd0.
  uint64_t expected;

  [[nodiscard]] std::string body() const {
    const size_t end = code.rfind("0,", code.find(',', code.rfind(';') + 1));
    const size_t start = code.rfind('%', end);
    const std::string_view bank = code.substr(start, end - start);
    if (bank == "%p") return fmt::format("{}; selp.b32 %r0, 1, 0, %p0; st.global.b32 [%out], %r0;", code);
    return fmt::format("{}; st.global.b{} [%out], {}0;", code,
                       bank == "%h" ? 16 : (bank.ends_with('d') ? 64 : 32), bank);
  }
};

constexpr auto kCases = std::to_array<Case>({
    {"add.s32 %r0, 0x7fffffff, 1", 0x80000000},
    {"add.u16 %h0, 0xffff, 3", 2},
    {"sub.u64 %rd0, 010, 0b1001", ~uint64_t{0}},
    {"mul.lo.s32 %r0, 65537, 65537", 0x20001},
    {"mul.hi.s32 %r0, -1, 2", 0xffffffff},
    {"mul.hi.u32 %r0, -1, 2", 1},
    {"mul.hi.s64 %rd0, -1, -1", 0},
    {"mul.hi.u64 %rd0, -1, -1", ~uint64_t{1}},
    {"mul.wide.u32 %rd0, -1, 2", 0x1fffffffe},
    {"mad.wide.s32 %rd0, -1, 4, 0x100000000", 0xfffffffc},
    {"mad.lo.s32 %r0, 3, 4, -2", 10},
    {"div.s32 %r0, -7, 2", 0xfffffffd},
    {"div.u32 %r0, -7, 2", 0x7ffffffc},
    {"rem.s32 %r0, -7, 2", 0xffffffff},
    {"rem.s64 %rd0, 0x8000000000000000, -1", 0},
    {"min.s32 %r0, -1, 1", 0xffffffff},
    {"min.u32 %r0, -1, 1", 1},
    {"abs.s32 %r0, -5", 5},
    {"shl.b32 %r0, 1, 32", 0},
    {"shl.b64 %rd0, 1, 64", 0},
    {"shr.s32 %r0, -8, 100", 0xffffffff},
    {"shr.u32 %r0, -8, 1", 0x7ffffffc},
    {"add.u32 %r1, -1, 1; shr.u32 %r0, %r1, 1", 0},  // A carry does not linger above the register.
    {"mov.pred %p1, 1; not.pred %p0, %p1", 0},
    {"setp.lt.u32 %p0, 1, -1", 1},
    {"setp.lt.s32 %p0, 1, -1", 0},
    {"setp.ne.f32 %p0, 0f7FC00000, 0f3F800000", 0},
    {"setp.neu.f32 %p0, 0f7FC00000, 0f3F800000", 1},
    {"setp.ge.f32 %p0, 0f7FC00000, 0f3F800000", 0},
    {"setp.geu.f32 %p0, 0f7FC00000, 0f3F800000", 1},
    {"setp.eq.f32 %p0, 0f80000000, 0f00000000", 1},
    {"max.f32 %f0, 0f7FC00000, 0f3F800000", 0x3f800000},
    {"max.f32 %f0, 0f80000000, 0f00000000", 0},
    {"min.f32 %f0, 0f00000000, 0f80000000", 0x80000000},
    {"add.rn.f32 %f0, 0f00000001, 0f00000001", 2},  // Subnormals are kept.
    {"div.rn.f32 %f0, 0f3F800000, 0f40400000", 0x3eaaaaab},
    {"rcp.rn.f64 %fd0, 0d4008000000000000", 0x3fd5555555555555},
    {"sqrt.rn.f32 %f0, 0f40000000", 0x3fb504f3},
    {"fma.rn.f32 %f0, 0f3F800001, 0f3F800001, 0fBF800002", 0x28800000},  // 2^-46, which two roundings lose.
    {"cvt.rni.f32.f32 %f0, 0f40200000", 0x40000000},                     // 2.5
    {"cvt.rmi.s32.f32 %r0, 0fBF000000", 0xffffffff},                     // -0.5
    {"cvt.rzi.s8.f32 %r0, 0fC3800000", 0xffffff80},                      // -256
    {"cvt.rzi.u8.f32 %r0, 0f43800000", 255},
    {"cvt.rzi.u64.f32 %rd0, 0f7F800000", ~uint64_t{0}},
    {"cvt.rzi.s32.f32 %r0, 0f7FC00000", 0},
    {"cvt.rzi.s32.f64 %r0, 0d7FF8000000000000", 0x80000000},
    {"cvt.rzi.u64.f32 %rd0, 0f7FC00000", 0x8000000000000000},
    {"cvt.rn.f32.s64 %f0, 0x1000001000000001", 0x5d800001},  // By way of f64 it would round twice.
    {"mov.b32 %r1, 0x180; cvt.s32.s8 %r0, %r1", 0xffffff80},
    {"mov.b32 %r1, -1; cvt.u64.u32 %rd0, %r1", 0xffffffff},
    {"mov.b32 %r1, 0x1ff; st.global.u8 [%out+1], %r1; ld.global.s16 %r0, [%out]", 0xffffff00},
    {"mov.pred %p1, 0; mov.b32 %r0, 1; @%p1 mov.b32 %r0, 2; @!%p1 add.s32 %r0, %r0, 4", 5},
});

TEST_CASE("instructions compute what the manual says") {
  for (const Case& test : kCases) {
    const auto result = simulate(kHeader + kernelOf(test.body()));
    INFO(test.code << ": " << (result ? "" : result.error().message));
    CHECK((result && result->front() == test.expected));
  }
}

TEST_CASE("the instructions in the simulator's tests are real PTX") {
  const std::string ptxas = test::requireTool("ptxas");
  std::string text = kHeader;
  for (size_t i = 0; i < kCases.size(); ++i) text += kernelOf(kCases[i].body(), fmt::format("k{}", i));
  const test::TemporaryFolder folder;
  const auto done =
      test::runCommand({ptxas, "-arch=sm_75", folder.write("k.ptx", text), "-o", folder.path("k.o")});
  INFO(done.err);
  CHECK(done.status == 0);
}

TEST_CASE("threads that part at a branch each keep their registers and local memory") {
  // Thread t adds up 0 to t - 1 in local memory, and the odd ones leave without storing.
  const auto result = simulate(kHeader + kernelOf(R"(
    .local .align 8 .b8 sum[8];
    mov.u32 %r0, %tid.x; mov.u32 %r1, %ctaid.x; mov.u32 %r2, %ntid.x;
    mad.lo.u32 %r0, %r1, %r2, %r0;
    mov.u64 %rd0, 0; st.local.u64 [sum], %rd0; mov.u32 %r3, 0;
  again:
    setp.ge.u32 %p0, %r3, %r0; @%p0 bra done;
    ld.local.u64 %rd0, [sum]; mad.wide.u32 %rd0, %r3, 1, %rd0; st.local.u64 [sum], %rd0;
    add.u32 %r3, %r3, 1; bra again;
  done:
    and.b32 %r4, %r0, 1; setp.eq.u32 %p1, %r4, 1; @%p1 exit;
    ld.local.u64 %rd0, [sum]; mad.wide.u32 %rd1, %r0, 8, %out; st.global.u64 [%rd1], %rd0;)"),
                               3 * 45, 3, 45);
  REQUIRE(result);
  for (uint64_t t = 0; t < result->size(); ++t) CHECK((*result)[t] == (t % 2 == 0 ? t * (t - 1) / 2 : 0));
}

TEST_CASE("a bad access is reported with its line and its thread") {
  CHECK(errorOf("mov.u32 %r0, %tid.x; mad.wide.u32 %rd0, %r0, 4, %out;\nst.global.u32 [%rd0], %r0;", 3) ==
        "PTX line 11: thread 2 of block 0 writes 32 bits at byte 8 of 'out', out of bounds: it has 8 bytes\n"
        "  st.global.u32 [%rd0], %r0;");
  CHECK_THAT(errorOf("ld.global.u8 %r0, [%out+-1];"), ContainsSubstring("byte -1 of 'out', out of bounds"));
  CHECK_THAT(errorOf("ld.global.u32 %r0, [%out+2];"), ContainsSubstring("misaligned"));
  CHECK_THAT(errorOf("ld.global.u32 %r0, [%rd0];"), ContainsSubstring("not in global memory"));
  CHECK_THAT(errorOf("ld.local.u32 %r0, [%out];"), ContainsSubstring("not in local memory"));
  CHECK_THAT(errorOf(".local .u32 a[2]; .local .u32 b[2]; ld.local.u32 %r0, [a+8];"),
             ContainsSubstring("byte 8 of 'a', out of bounds"));
  CHECK(errorOf("mov.pred %p0, 0; @%p0 ld.global.u32 %r0, [%out+64];") == "no error");
}

TEST_CASE("what the simulator cannot run is refused with its line") {
  const std::pair<const char*, const char*> cases[] = {
      {"bar.sync 0;", "does not know \"bar.sync\""},
      {"ex2.approx.f32 %f0, %f1;", "does not know"},
      {"add.rz.f32 %f0, %f1, %f1;", "does not know"},
      {"cvt.s32.f32 %r0, %f0;", "does not know"},
      {"neg.u32 %r0, %r0;", "does not know"},
      {".shared .b8 tile[16];", "does not know \".shared\""},
      {"add.s32 %r8, %r0, 1;", "there is no register \"%r8\""},
      {"add.s32 %r0, %rd0, 1;", "wrong type"},
      {"add.s32 %r0, %f0, 1;", "wrong type"},
      {"add.s32 %r0, %r0;", "expected ','"},
      {"mov.f32 %f0, 1.5;", "hexadecimal"},
      {"bra nowhere;", "there is no label"},
      {"a: a:", "declared twice"},
      {".local .u64 big[0xffffffffffffffff];", "512 KiB"},
      {"/* open", "never closed"},
  };
  for (const auto& [body, message] : cases) {
    CHECK_THAT(errorOf(body), ContainsSubstring("PTX line 10: ") && ContainsSubstring(message));
  }
}

TEST_CASE("PTX that is cut short anywhere is an error") {
  const std::string text =
      kHeader + kernelOf("top: mov.pred %p0, 0; @%p0 bra top; st.global.u64 [%out+0], %out;");
  REQUIRE(simulate(text));
  for (size_t length = 0; length < text.rfind('}'); ++length) CHECK_FALSE(simulate(text.substr(0, length)));
}

}  // namespace
}  // namespace ks
