// The simulator on PTX that neither we nor our renderer wrote. NVIDIA's maths library leans on exact
// roundings and bit tricks, so a wrong instruction shows as a wrong value.
#include "tests/ptx/simulation.h"

namespace ks::simulation {
namespace {

constexpr int kThreads = 64;
constexpr int kFunctions = 8;

/// Each thread gets its argument from another, through shared memory and a shuffle. The toolchain has
/// nvcc and its library but not CUDA's headers, so the source declares what it needs.
constexpr const char* kSource = R"(
extern "C" {
__attribute__((device)) float __nv_expf(float), __nv_logf(float), __nv_sinf(float), __nv_tanhf(float),
    __nv_powf(float, float), __nv_erff(float), __nv_atan2f(float, float);
__attribute__((device)) double __nv_exp(double);
struct alignas(16) Four { float a, b, c, d; };

__attribute__((global)) void k(Four* out) {
  __attribute__((shared)) int tile[64];
  int t, other;
  asm("mov.u32 %0, %%tid.x;" : "=r"(t));
  tile[t] = reinterpret_cast<int*>(out)[t];
  asm volatile("bar.sync 0;" ::: "memory");
  asm volatile("shfl.sync.bfly.b32 %0, %1, 1, 31, -1;" : "=r"(other) : "r"(tile[63 - t]));
  const float x = other * 0.375f + 0.125f;
  out[2 * t] = {__nv_expf(-x), __nv_logf(x), __nv_sinf(x * 1048576), __nv_tanhf(x / 8)};
  out[2 * t + 1] = {__nv_powf(x, 1.25f), __nv_erff(x / 8), float(__nv_exp(x)), __nv_atan2f(x, -3)};
}
})";

TEST_CASE("the simulator runs what nvcc makes of CUDA's maths functions") {
  const std::string nvcc = test::requireTool("nvcc");
  const test::TemporaryFolder folder;
  folder.write("cuda_runtime.h", "");
  const auto done = test::runCommand({nvcc, "-I", folder.path(), "-ptx", "-lineinfo", "-arch=sm_80",
                                      folder.write("k.cu", kSource), "-o", folder.path("k.ptx")});
  INFO(done.err);
  REQUIRE(done.status == 0);
  const auto outcome =
      simulate(folder.read("k.ptx"), {.threads = kThreads, .words = kThreads * kFunctions}, true);
  if (!outcome) FAIL(outcome.error().message);
  for (int t = 0; t < kThreads; ++t) {
    const double x = (63 - (t ^ 1)) * 0.375 + 0.125;
    const std::array<double, kFunctions> expected{std::exp(-x),     std::log(x),       std::sin(x * 1048576),
                                                  std::tanh(x / 8), std::pow(x, 1.25), std::erf(x / 8),
                                                  std::exp(x),      std::atan2(x, -3)};
    for (int i = 0; i < kFunctions; ++i) {
      INFO("function " << i << " of " << x);
      const auto actual = std::bit_cast<float>(outcome->words[t * kFunctions + i]);
      CHECK(std::abs(actual - expected[i]) <= 4 * 0x1p-23 * std::abs(expected[i]));  // CUDA's 4 ULP for powf.
    }
  }
}

}  // namespace
}  // namespace ks::simulation
