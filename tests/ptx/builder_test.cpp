// The PTX builder by itself: what it writes runs on the simulator, and ptxas agrees with its table.
#include <cmath>
#include <random>

#include <catch2/matchers/catch_matchers_string.hpp>

#include "device/sim/ptx_sim.h"
#include "lab/ptxas.h"
#include "tests/device/programs.h"
#include "tests/ptx/builder_cases.h"
#include "tests/ptx/ptxas.h"

namespace ks::test {
namespace {

using namespace ptx;
using Catch::Matchers::ContainsSubstring;

constexpr auto kArchitectures =
    std::to_array<std::string_view>({"sm_75", "sm_80", "sm_86", "sm_89", "sm_90"});

/// Every pair of twelve special values, then random ones.
Columns operandsOf(Type type) {
  // The last two are the f32 nearest to pi, and one that is very near a multiple of pi / 2.
  const std::array<double, 12> reals{0,   -0.0, 1,         -2.5, 0.99999994, 1e-40,
                                     464, 3e38, -INFINITY, NAN,  3.14159274, 0x1.f37c8ap95};
  const uint64_t top = uint64_t{1} << (8 * bytes(type) - 1);
  const std::array<uint64_t, 12> integers{0,          1,       2,   7,       0x80,        0xff00,
                                          0x80ff7f01, top - 1, top, top + 1, 2 * top - 2, 2 * top - 1};
  const auto ofReal = [&](double x) { return type == Type::F32 ? toBits(static_cast<float>(x)) : toBits(x); };
  std::mt19937_64 random(1);
  Columns columns;
  for (int thread = 0; thread < kCaseThreads; ++thread) {
    for (int i = 0; i < 3; ++i) {
      const uint64_t bits = random() & (2 * top - 1);
      const int special = i == 0 ? thread % 12 : thread / 12;
      if (i < 2 && thread < 144) {
        columns[i].push_back(isFloat(type) ? ofReal(reals[special]) : integers[special]);
      } else {
        const bool moderate = isFloat(type) && thread % 2 == 0;
        columns[i].push_back(moderate ? ofReal(static_cast<double>(bits % 100000) / 4096 - 12) : bits);
      }
    }
  }
  return columns;
}

struct CaseKernel {
  Builder builder;
  Type result;
};

CaseKernel kernelOf(const BuilderCase& example, std::string_view architecture) {
  Builder k(example.name, must(findArchitecture(architecture)));
  const Value thread = k.special(Special::ThreadId);
  const auto load = [&](const char* name) {
    return k.load(example.type, k.element(k.pointer(name, StateSpace::ReadOnly), thread, 8));
  };
  const Value result = example.build(k, {load("a"), load("b"), load("c"), thread, k.pointer("scratch")});
  k.store(k.element(k.pointer("result"), thread, 8), result);
  return {k, result.type};
}

Result<Code> moduleOf(const Builder& kernel) { return makeModule(kernel.architecture(), {&kernel, 1}); }

/// Runs a module's kernel on these buffers, and returns the last one.
Column simulate(const std::string& text, const std::string& entry, const std::vector<Column>& buffers,
                Launch launch) {
  const auto sim = openPtxSim();
  must(sim->compile({.text = text, .entries = {entry}}));
  LaunchPlan plan;
  for (const Column& buffer : buffers) {
    launch.buffers.push_back(plan.buffers.size());
    plan.buffers.push_back({std::to_string(plan.buffers.size()), 8 * std::ssize(buffer)});
  }
  plan.launches = {launch};
  must(sim->prepare(plan));
  for (size_t i = 0; i < buffers.size(); ++i)
    std::memcpy(sim->memory(i).data(), buffers[i].data(), 8 * buffers[i].size());
  must(sim->launch(0));
  Column last(buffers.back().size());
  std::memcpy(last.data(), sim->memory(buffers.size() - 1).data(), 8 * last.size());
  return last;
}

bool agrees(uint64_t got, uint64_t expected, Type type, const Tolerance& tolerance) {
  if (got == expected || !isFloat(type)) return got == expected;
  const auto real = [&](uint64_t bits) {
    return type == Type::F32 ? fromBits<float>(bits) : fromBits<double>(bits);
  };
  if (!std::isfinite(real(expected))) return std::isnan(real(expected)) && std::isnan(real(got));
  const double allowed = tolerance.absolute + tolerance.relative * std::abs(real(expected));
  return allowed > 0 && std::abs(real(got) - real(expected)) <= allowed;
}

void checkOnSimulator(const BuilderCase& example) {
  const CaseKernel kernel = kernelOf(example, example.lowest);
  const Code code = must(moduleOf(kernel.builder));
  const Columns in = operandsOf(example.type);
  const Column results = simulate(code.text, code.entries[0],
                                  {in[0], in[1], in[2], Column(2 * kCaseThreads), Column(kCaseThreads)},
                                  {.blockThreads = kCaseThreads});
  std::string wrong;
  for (int t = 0; t < kCaseThreads && wrong.empty(); ++t) {
    const double domain = example.tolerance.domain;
    if (domain > 0 && std::abs(fromBits<float>(in[0][t])) > domain) continue;
    const uint64_t expected = example.answer(in, t);
    if (agrees(results[t], expected, kernel.result, example.tolerance)) continue;
    wrong = fmt::format("{:#x}, {:#x}, {:#x} gave {:#x}, not {:#x}", in[0][t], in[1][t], in[2][t], results[t],
                        expected);
  }
  CAPTURE(wrong);
  CHECK(wrong.empty());
}

/// More values are alive across the barrier than the 64 registers that each of 1024 threads can have.
Builder crowdedKernel(const Architecture& architecture) {
  Builder k("crowded", architecture);
  k.requireThreads(1024);
  const Address data = k.element(k.pointer("data"), k.special(Special::ThreadId), 512);
  std::vector<Value> values;
  for (int i = 0; i < 100; ++i) values.push_back(k.load(Type::F32, data.plus(4 * i)));
  k.barrier();
  for (int i = 0; i < 100; ++i) k.store(data.plus(4 * i), values[99 - i]);
  return k;
}

}  // namespace

TEST_CASE("each of the builder's instructions gives the host's answer on the simulator") {
  for (const BuilderCase& example : builderCases()) {
    CAPTURE(example.name, name(example.type));
    checkOnSimulator(example);
  }
}

TEST_CASE("ptxas accepts each instruction from its lowest architecture on, and the builder no sooner") {
  const std::vector<BuilderCase> cases = builderCases();
  for (size_t level = 0; level < kArchitectures.size(); ++level) {
    const std::string_view lowest = kArchitectures[level];
    std::vector<Builder> kernels;
    for (const BuilderCase& example : cases) {
      if (example.lowest != lowest) continue;
      CAPTURE(example.name, lowest);
      kernels.push_back(kernelOf(example, lowest).builder);
      if (level == 0) continue;
      const std::string_view below = kArchitectures[level - 1];
      CHECK_THAT(failure(moduleOf(kernelOf(example, below).builder)).message,
                 ContainsSubstring(fmt::format("or later, and the target is {}", below)));
      // Alone, so that no other instruction raises the version of PTX for it.
      std::string text = must(moduleOf(kernels.back())).text;
      checkAssembles(text, lowest);
      CHECK(runPtxas(text.replace(text.find(lowest), lowest.size(), below), below).status != 0);
    }
    if (level == 0) checkAssembles(must(makeModule(kernels[0].architecture(), kernels)).text, lowest);
  }
}

TEST_CASE("the builder names what a target or a type lacks") {
  Builder k("k", must(findArchitecture("sm_86")));
  k.convertPair(Type::E4M3x2, f32(1), f32(2));
  k.fence(Scope::Cluster);
  CHECK(failure(moduleOf(k)).message ==
        "cvt.rn.satfinite.e4m3x2.f32 needs sm_89 or later, and the target is sm_86");
  CHECK(failure(findArchitecture("sm_70")).message == "there is no PTX architecture 'sm_70'");
  CHECK_THROWS_WITH(k.add(u32(1), f32(1)), "PTX has no add of u32, f32");
  CHECK_THROWS_WITH(k.dp4a(s32(1), u32(1), u32(1)), "PTX has no dp4a of s32, u32, u32");
  CHECK_THROWS_WITH(k.sin(f64(1), Precision::Approximate), "PTX has no sin of f64");
  CHECK_THROWS_WITH(k.store(k.pointer("p", StateSpace::ReadOnly), u32(1)),
                    "PTX has no st.global.nc.u32 of u32");
  CHECK_THROWS_WITH(k.loadVector(Type::F64, 4, k.pointer("q")), "PTX has no ld.global.v4.f64 of f64");
}

TEST_CASE("the builder's example computes a dot product") {
  const Finished example = runCommand({PTX_DOT, "sm_75"});
  REQUIRE(example.status == 0);
  constexpr int64_t kChunks = 300;
  Column a(2 * kChunks);
  Column b(2 * kChunks);
  std::mt19937_64 random(1);
  int32_t expected = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    a[i] = random();
    b[i] = random();
    for (int at = 0; at < 64; at += 8)
      expected += fromBits<int8_t>(a[i] >> at) * fromBits<uint8_t>(b[i] >> at);
  }
  const Column total =
      simulate(example.out, "ks_dot", {a, b, {0}}, {.variables = {kChunks}, .tasks = 3, .blockThreads = 128});
  CHECK(fromBits<int32_t>(total[0]) == expected);
  checkAssembles(example.out, "sm_75");
}

TEST_CASE("ptxas reports each kernel's registers, spills and shared memory") {
  requireTool("ptxas");
  const Architecture architecture = must(findArchitecture("sm_80"));
  Builder roomy("roomy", architecture);
  const Address tile = roomy.array(StateSpace::Shared, "tile", 4000);
  roomy.store(roomy.element(tile, roomy.special(Special::ThreadId), 4), u32(1));
  Code code = must(makeModule(architecture, std::array{roomy, crowdedKernel(architecture)}));

  const std::vector<KernelResources> kernels = must(askPtxas(code, "sm_80"));
  REQUIRE(kernels.size() == 2);
  CHECK(kernels[0].entry == "ks_roomy");
  CHECK(summarise(kernels[0]).ends_with(" registers, no spills, 4000 bytes of shared memory"));
  CHECK((kernels[1].registers > kernels[0].registers && kernels[1].registers <= 64));
  CHECK(kernels[1].spillStoreBytes >= 4 * (100 - 64));
  CHECK(kernels[1].spillLoadBytes >= 4 * (100 - 64));
  CHECK(kernels[1].sharedBytes == 0);

  code.text += "nonsense";
  CHECK_THAT(failure(askPtxas(code, "sm_80")).message, ContainsSubstring("ptxas refuses the code"));
}

}  // namespace ks::test
