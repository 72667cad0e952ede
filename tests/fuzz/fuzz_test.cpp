// The fuzzer finds planted faults, shrinks them, and names their step.
#include <catch2/catch_test_macros.hpp>

#include "ir/walk.h"
#include "passes/pipeline.h"
#include "syntax/file.h"
#include "syntax/uop.h"
#include "tests/fuzz/programs/trials.h"
#include "tests/support/must.h"

namespace ks::fuzz {
namespace {

using test::must;

Sample sampleOf(const std::string& text) {
  const Program program = must(readUop({"sample.uop", text}));
  return {program, must(makeArguments(program))};
}

std::optional<Reproducer> hunt(const std::string& rule) {
  constexpr uint64_t kMostPrograms = 2000;
  for (uint64_t number = 0; number < kMostPrograms; ++number) {
    Sample sample = trialsOf(0, number)[0].sample;
    sample.program.settings.addedRules = {{"planted.rules", rule}};
    if (const std::optional<Finding> finding = judge(sample, {}).finding)
      return reduce(sample, {}, *finding, 600);
  }
  return std::nullopt;
}

TEST_CASE("a planted rule is found, shrunk and named") {
  for (const auto& [pass, rule] : std::to_array<std::pair<std::string, std::string>>({
           {"simplify", "planted: add(x, 1) -> x   if is_int(x) and not is_index(x)"},
           {"simplify", "planted: max(a, b) -> where(lt(a, b), b, a)   if is_float(a)"},
           {"decompose", "planted: idiv(a, b) -> tdiv(a, b)   if lo(b) > 0"},
           // These claim a freedom, and take more than it gives.
           {"simplify", "planted [reordering]: sub(a, b) -> neg(add(b, neg(a)))   if is_float(a)"},
           {"decompose", "planted [approximating]: expm1(x) -> sub(exp(x), 1)"},
       })) {
    INFO(rule);
    const std::optional<Reproducer> found = hunt("pass " + pass + "\n" + rule + "\n");
    REQUIRE(found.has_value());
    const std::string text = reproducerText(found->sample);
    INFO(found->finding.text() << "\n" << text);
    CHECK(found->finding.place == pass);
    CHECK(found->finding.rule == "planted");
    CHECK(topologicalOrder(found->sample.program.root).size() <= 12);
    CHECK(found->sample.program.settings.disabledRules.empty());

    Sample read = sampleOf(text);
    const std::optional<Finding> again = judge(read, {.stepsOf = pass}).finding;
    REQUIRE(again.has_value());
    CHECK(again->text() == found->finding.text());
    read.program.settings.addedRules.clear();
    CHECK_FALSE(judge(read, {}).finding.has_value());
  }
}

TEST_CASE("what the fuzzer has found stays mended") {
  const auto simulator = must(openDevice("ptx-sim"));
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator("tests/fuzz/found")) {
    INFO(entry.path().string());
    const Sample sample = sampleOf(must(readFile(entry.path())).text);
    const bool isPtx = sample.program.settings.target->family == Family::Ptx;
    const Verdict verdict = judge(sample, {.device = isPtx ? simulator.get() : nullptr});
    if (verdict.finding) FAIL_CHECK(verdict.finding->text());
    CHECK(verdict.refusal.empty() == !entry.path().stem().string().starts_with("refused_"));
    ++files;
  }
  CHECK(files > 0);
}

TEST_CASE("a program depends on its seed and number alone") {
  const auto textOf = [](uint64_t seed, uint64_t number, std::span<const DeviceShare> devices = {}) {
    return reproducerText(trialsOf(seed, number, devices)[0].sample);
  };
  const std::string text = textOf(3, 7);
  CHECK(textOf(3, 8) != text);
  CHECK(textOf(4, 7) != text);
  CHECK(textOf(3, 7, std::array{DeviceShare{"cuda", 1, must(findTarget("sm_90")), true}}) == text);
}

TEST_CASE("an output may have the values that a lowering can give, and no others") {
  struct Case {
    const char* inputs;
    const char* nodes;
    double allowed;
    double wrong;
  };
  constexpr const char* kSum = "%y = reduce_axis.add(%x, [0])";
  constexpr const char* kFloor = "%e = exp(%x)\n%f = floor(%e)\n%y = reduce_axis.min(%f, [0])";
  for (const auto& [inputs, nodes, allowed, wrong] : std::to_array<Case>({
           {"1, 2, 4", kSum, 7, 7.0000005},  // No order rounds.
           {"1e8, 1, -1e8", kSum, 0, 64},    // Some order loses the 1.
           {"0, 1, 1", kFloor, 0, 2},        // exp(0) may be just below 1.
           {"0.5, 1, 1", kFloor, 1, 0},      // No error crosses an integer.
           {"0.0, -0.0, -1", "%y = reduce_axis.max(%x, [0])", -0.0, 1e-45},
       })) {
    INFO(inputs << "\n" << nodes);
    const Enclosure enclosure(sampleOf(std::string("version 1\ndefault x = [") + inputs +
                                       "]\n%x = param([3]) : f32\n" + nodes + "\nsink(%y)\n"));
    Array output(kF32, {});
    output.setReal(0, allowed);
    CHECK_FALSE(enclosure.objection({&output, 1}).has_value());
    output.setReal(0, wrong);
    CHECK(enclosure.objection({&output, 1}).has_value());
  }
}

TEST_CASE("the shrinker shortens axes and drops actions") {
  const Sample sample = sampleOf(R"(version 1
schedule "split out0.i 2; unroll out0.j 2; split out0.i 3"
disable mul_one
size n = 50
%n = define_var(1, 100)
%x = param([%n, 40]) : i32
%p = pad(%x, [%n, 43], [0, 1], 7)
%y = neg(%p)
sink(%y)
)");
  const Sample smallest = shrink(sample, [](const Sample& candidate) {
    const Result<Lowering> lowering = lower(candidate.program, {.untilPass = "schedule"});
    const Node output = candidate.program.root[0];
    return lowering && lowering->schedule.contains("unroll out0.j 2") && output.is(Op::Pad) &&
           output[0].shape()[1].integer() >= 5;
  });
  CHECK(smallest.program.settings.schedule->text == "unroll out0.j 2");
  CHECK(smallest.program.settings.disabledRules.empty());
  CHECK(outputShapes(smallest.program, smallest.arguments.sizes) == std::vector<Shape>{{1, 8}});
}

}  // namespace
}  // namespace ks::fuzz
