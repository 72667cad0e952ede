// Every single step of a lowering leaves a valid graph that computes the same thing.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/format.h>

#include "eval/arguments.h"
#include "eval/check.h"
#include "eval/interpreter.h"
#include "frontend/kernel.h"
#include "ir/verify.h"
#include "passes/pipeline.h"
#include "syntax/file.h"
#include "syntax/uop.h"
#include "tests/support/must.h"

namespace ks {
namespace {

using test::must;

SourceFile kernelFile() { return must(readFile("tests/passes/kernels/small.py")); }

/// One kernel for one target, with its inputs and the right answer.
class Subject {
 public:
  Subject(const std::string& kernel, std::string_view target)
      : start_(must(readKernel(kernelFile(), {kernel}))) {
    start_.settings.target = must(findTarget(target));
    start_.sizes = {{"m", 5}, {"n", 19}};
    arguments_ = must(makeArguments(start_));
    start_.sizes.clear();  // The lowering must not know them.
    reference_ = must(computeReference(start_, arguments_));
  }

  /// Replays each step from the start of its pass, which costs less than from the start of the lowering.
  void checkEveryPass() const {
    Program program = start_;
    std::vector<Array> outputs = reference_.plain;
    size_t stepsSoFar = 0;
    for (const Pass& pass : pipeline()) {
      INFO("in the pass " << pass.name);
      const Lowering whole = must(lower(program, {.untilPass = std::string(pass.name)}));
      for (size_t step = 1; step <= whole.trace.steps.size(); ++step) {
        const Step& made = whole.trace.steps[step - 1];
        INFO(fmt::format("step {}: {} {}", stepsSoFar + step, made.rule->name, made.detail));
        const Lowering partial =
            must(lower(program, {.untilPass = std::string(pass.name), .untilStep = step}));
        outputs = checkStep(partial.program, outputs, made.rule->exactness);
      }
      checkStep(whole.program, outputs, Exactness::Exact);
      checkText(whole.program, outputs);
      stepsSoFar += whole.trace.steps.size();
      program = whole.program;
    }
  }

 private:
  [[nodiscard]] std::vector<Array> run(const Program& program) const {
    must(verify(program.root));
    std::vector<Array> outputs = must(interpret(program, arguments_));
    const Comparison comparison = compare(outputs, reference_);
    INFO(comparison.message);
    REQUIRE(comparison.ok);
    return outputs;
  }

  std::vector<Array> checkStep(const Program& program, const std::vector<Array>& before,
                               Exactness exactness) const {
    std::vector<Array> after = run(program);
    if (exactness == Exactness::Exact)
      REQUIRE_THAT(compareBits(after, before).message, Catch::Matchers::Equals(""));
    return after;
  }

  void checkText(const Program& program, const std::vector<Array>& outputs) const {
    INFO("after printing and reading");
    const std::string text = printUop(program);
    const Program read = must(readUop({"printed.uop", text}));
    REQUIRE(printUop(read) == text);
    checkStep(read, outputs, Exactness::Exact);
    INFO("and lowering the rest");
    checkStep(must(lower(read)).program, outputs, Exactness::Reordering);
  }

  Program start_;
  Arguments arguments_;
  Reference reference_;
};

TEST_CASE("every step is right, and the text after every pass reads back", "[steps]") {
  for (const std::string& kernel : kernelNames(kernelFile())) {
    for (const char* target : {"x86-64-v3", "x86-64-v4", "sm_80", "vulkan"}) {
      DYNAMIC_SECTION(kernel << " for " << target) { Subject(kernel, target).checkEveryPass(); }
    }
  }
}

}  // namespace
}  // namespace ks
