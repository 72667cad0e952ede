// The hook that every rewrite goes through: replaying, skipping, disabling and adding rules.
#include "passes/pipeline.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "eval/arguments.h"
#include "eval/interpreter.h"
#include "frontend/kernel.h"
#include "syntax/uop.h"
#include "tests/support/must.h"

namespace ks {
namespace {

using Catch::Matchers::ContainsSubstring;
using test::must;

Program kernel(
    const std::string& text = "def f(x: f32[2] = [3, 5], y: f32[2] = [1, 2]):\n    return x * 1 + y * y\n") {
  Program program = must(readKernel({"f.py", text}));
  program.settings.target = must(findTarget("x86-64-v3"));
  return program;
}

size_t firstStepOf(const Lowering& lowering, std::string_view rule) {
  const auto& steps = lowering.trace.steps;
  const auto found =
      std::ranges::find(steps, rule, [](const Step& step) { return std::string_view(step.rule->name); });
  return found == steps.end() ? 0 : found - steps.begin() + 1;
}

double firstElement(const Program& start, const Lowering& lowering) {
  return must(interpret(lowering.program, must(makeArguments(start))))[0].real(0);
}

TEST_CASE("a graph that launches cannot compute is refused") {
  const auto refusal = [](const std::string& nodes) {
    Program program = must(readUop({"f.uop", "version 1\n%o = buffer([1]) : i32\n" + nodes + "sink(%r)\n"}));
    program.settings.target = must(findTarget("x86-64-v3"));
    const Result<Lowering> lowering = lower(program);
    return lowering ? std::string() : lowering.error().message;
  };
  CHECK_THAT(refusal("%s = store(%o, 0, 1)\n%r = after(%o, %s)\n"),
             ContainsSubstring("the store to o is in no kernel"));
  CHECK_THAT(
      refusal("%l = define_local([1]) : i32\n%s = store(%l, 0, 1)\n%k = kernel(%s)\n%r = after(%l, %k)\n"),
      ContainsSubstring("the memory l is used after the kernel k"));
  CHECK_THAT(
      refusal("%a = atomic.add(%o, 0, 1)\n%j = kernel(%a)\n%p = buffer([1]) : i32\n%q = after(%p, %j)\n"
              "%s = store(%q, 0, %a)\n%k = kernel(%s)\n%r = after(%p, %k)\n"),
      ContainsSubstring("would run in both of the kernels j and k"));
}

TEST_CASE("step N is a replay") {
  const Program start = kernel();
  const Lowering whole = must(lower(start));
  CHECK(printUop(must(lower(start)).program) == printUop(whole.program));
  for (size_t step = 1; step <= whole.trace.steps.size(); ++step) {
    const Lowering part = must(lower(start, {.untilStep = step}));
    REQUIRE(part.trace.steps.size() == step);
    CHECK(part.trace.steps.back().after == whole.trace.steps[step - 1].after);
    CHECK(firstElement(start, must(lower(part.program))) == 4);
  }
  CHECK_THAT(lower(start, {.untilStep = 100'000}).error().message,
             ContainsSubstring("there is no step 100000"));
}

TEST_CASE("a lowering carries on from any pass, but takes no schedule once it is past that") {
  for (const Pass& pass : pipeline()) {
    const Program there = must(lower(kernel(), {.untilPass = std::string(pass.name)})).program;
    CHECK(printUop(must(lower(there, {.untilStep = 0})).program) == printUop(there));
  }
  Program scheduled = must(lower(kernel(), {.untilPass = "schedule"})).program;
  scheduled.settings.schedule = ScheduleText{"unroll out0.i"};
  CHECK_THAT(lower(scheduled).error().message, ContainsSubstring("scheduled already"));
}

TEST_CASE("an optional rule can be skipped or disabled, and a required one cannot") {
  Program start = kernel();
  const size_t fusing = firstStepOf(must(lower(start)), "fuse_multiply_add");
  REQUIRE(fusing > 0);
  CHECK(firstStepOf(must(lower(start, {.skippedSteps = {fusing}})), "fuse_multiply_add") == 0);

  start.settings.disabledRules = {"mul_one"};
  const Lowering without = must(lower(start));
  CHECK(firstStepOf(without, "mul_one") == 0);
  CHECK(firstElement(start, without) == 4);

  start.settings.disabledRules = {"store_stage"};
  CHECK_THAT(lower(start).error().message, ContainsSubstring("cannot be disabled"));
  start.settings.disabledRules = {"mul_on"};
  CHECK_THAT(lower(start).error().hint, ContainsSubstring("mul_one"));
}

TEST_CASE("a user's rule runs as it is written") {
  Program start = kernel();
  start.settings.addedRules = {{"mine.rules", "my_idea: add(x, y) -> sub(x, y)   if is_float(x)\n"}};
  CHECK(firstElement(start, must(lower(start))) == 2);

  start.settings.addedRules = {{"mine.rules", "grow: mul(x, x) -> neg(neg(mul(x, x)))   if is_float(x)\n"}};
  CHECK_THAT(lower(start).error().message, ContainsSubstring("for ever: grow"));
}

TEST_CASE("a user's rule may have the name of a built-in one") {
  Program start = kernel();
  start.settings.addedRules = {{"mine.rules",
                                "store_stage: add(x, y) -> sub(x, y)   if is_float(x)\n"
                                "pick_item: neg(neg(x)) -> x\n"}};
  CHECK(firstElement(start, must(lower(start))) == 2);
  start.settings.disabledRules = {"store_stage"};
  CHECK(firstElement(start, must(lower(start))) == 4);
  start = kernel("def f(x: f32[2] = 3, y: f32[2] = 1):\n    return x + y\n");
  start.settings.addedRules = {
      {"mine.rules", "pass decompose\nfuse_multiply_add: add(x, y) -> sub(x, y)   if is_float(x)\n"}};
  CHECK(firstElement(start, must(lower(start))) == 2);
}

TEST_CASE("a long sum of f32 does not stall") {
  const Program start = kernel(
      "import numpy as np\ndef f(x: f32[1] = 0.1):\n    return np.broadcast_to(x, (1000000,)).sum()\n");
  Program plain = start;
  plain.settings.schedule = ScheduleText{};
  const double exact = 1e6 * 0.1F;
  CHECK(std::abs(firstElement(start, must(lower(plain))) - exact) < 2e-5 * exact);
  plain.settings.disabledRules = {"sum_in_blocks"};
  CHECK(std::abs(firstElement(start, must(lower(plain))) - exact) > 1e-3 * exact);
}

}  // namespace
}  // namespace ks
