// Whatever the default CPU schedule chooses, on whatever processor, the answer is the same.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "device/device.h"
#include "eval/arguments.h"
#include "eval/check.h"
#include "eval/interpreter.h"
#include "frontend/kernel.h"
#include "ir/verify.h"
#include "lab/tune/mutate.h"
#include "passes/pipeline.h"
#include "render/render.h"
#include "schedule/defaults.h"
#include "syntax/file.h"
#include "tests/fuzz/programs/dice.h"
#include "tests/support/must.h"

namespace ks {
namespace {

using test::must;

/// With caches this small, small kernels are cut into blocks as large ones are.
Target crampedTarget(fuzz::Dice& dice) {
  Target target = hostTarget();
  target.vectorBytes = 16 << dice.below(3);
  target.vectorRegisters = 16 << dice.below(2);
  target.l1Bytes = 1024 << dice.below(3);
  target.l2Bytes = target.l1Bytes << (1 + dice.below(4));
  target.l3Bytes = 2 * target.l2Bytes;
  target.cores = 1 + dice.below(4);
  return target;
}

/// The default schedule of a fused program, with some of its choices made the other way.
std::string scheduleByChance(fuzz::Dice& dice, const Program& fused, int changes) {
  Overrides overrides;
  while (true) {
    Plan plan(fused.root, *fused.settings.target);
    plan.setOverrides(overrides);
    planForCpu(plan);
    if (changes-- == 0 || plan.choices().empty()) {
      std::vector<Action> actions;
      for (const Plan::Entry& entry : plan.entries()) actions.push_back(entry.action);
      return printSchedule(actions);
    }
    const Choice& choice = plan.choices()[dice.below(std::ssize(plan.choices()))];
    if (!choice.alternatives.empty())
      overrides[choice.name] = choice.alternatives[dice.below(std::ssize(choice.alternatives))];
  }
}

/// The schedule with a few of the tuner's edits, which lead to what no planner would write.
std::string editedByChance(unsigned seed, const Program& fused, const std::string& schedule) {
  tuning::Random random(seed);
  std::vector<Action> actions = must(parseSchedule({schedule}));
  for (int edit = 0; edit < 3; ++edit) {
    if (const auto mutation = tuning::mutate(fused, actions, random)) actions = mutation->actions;
  }
  return printSchedule(actions);
}

/// Runs each kernel of a file with several schedules, which must use all of these rules between them.
void checkChoices(const std::string& path, std::initializer_list<const char*> expectedRules) {
  const char* wanted = std::getenv("KERNELSCOPE_SCHEDULES");
  const int each = wanted != nullptr ? std::stoi(wanted) : 5;
  const SourceFile file = must(readFile(path));
  const auto device = must(openDevice(must(probeDevice("cpu")).available ? "cpu" : "interp"));
  std::set<std::string> rules;
  unsigned seed = 0;
  for (const std::string& name : kernelNames(file)) {
    Program start = must(readKernel(file, {name}));
    Program sized = start;
    sized.sizes = {{"m", 27}, {"n", 77}};
    const Arguments arguments = must(makeArguments(sized));
    const Reference reference = must(computeReference(sized, arguments));
    for (int round = 0; round < each; ++round) {
      fuzz::Dice dice{++seed};
      start.settings.target = crampedTarget(dice);
      Program fused = must(lower(start, {.untilPass = "fuse"})).program;
      const std::string planned = scheduleByChance(dice, fused, round % 4);
      fused.settings.schedule = ScheduleText{round < 4 ? planned : editedByChance(seed, fused, planned)};
      INFO(name << " with the seed " << seed << ": " << fused.settings.schedule->text);
      const Lowering lowering = must(lower(fused));
      for (const Step& step : lowering.trace.steps) rules.insert(step.rule->name);
      must(verify(lowering.program.root));
      // Only the interpreter sees an access that strays by a little.
      for (const auto& outputs :
           {must(interpret(lowering.program, arguments)),
            must(device->execute(lowering.program, must(render(lowering.program)), arguments))})
        REQUIRE_THAT(compare(outputs, reference).message, Catch::Matchers::Equals(""));
    }
  }
  for (const char* rule : expectedRules) {
    INFO(rule);
    CHECK(rules.contains(rule));
  }
}

TEST_CASE("aligned rows that are unrolled stream to their own places") {
  Program start = must(readKernel({"f.py", "def f(x: f32[64, 510]):\n    return x + 1\n"}, {}));
  fuzz::Dice dice{1};
  start.settings.target = crampedTarget(dice);
  start.settings.target->cores = 1;
  start.settings.schedule = ScheduleText{"align out0.j 16; vector out0.j 16; unroll out0.i 2"};
  const Lowering lowering = must(lower(start));
  CHECK(std::ranges::any_of(lowering.trace.steps,
                            [](const Step& step) { return step.rule->name == "stream_stores"; }));
  const Arguments arguments = must(makeArguments(start));
  CHECK(must(check(start, arguments, must(interpret(lowering.program, arguments)))).message.empty());
}

TEST_CASE("every form of contraction is right, whatever is chosen for it") {
  checkChoices("tests/schedule/kernels/products.py",
               {"layout", "accumulate_in_place", "divide_once", "peel_edges", "trim_padding"});
}

TEST_CASE("every kernel that is bound by memory is right, whatever is chosen for it") {
  checkChoices("tests/schedule/kernels/streams.py",
               {"align", "skew", "stream_stores", "prefetch_ahead", "prefetch_next_rows", "trim_scan",
                "vectorize_scan", "accumulate_scan_across", "accumulate_in_place"});
}

}  // namespace
}  // namespace ks
