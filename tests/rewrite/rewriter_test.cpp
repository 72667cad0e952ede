// What a sweep guards against, whatever its rules do.
#include "rewrite/rewriter.h"

#include <fmt/format.h>

#include "eval/interpreter.h"
#include "rewrite/rule_file.h"
#include "syntax/uop.h"
#include "tests/support/must.h"

namespace ks::test {
namespace {

/// Each of five iterations adds 1 to the element at `offset`, and stores the old value times 0.
int64_t countAfterSweep(std::string_view offset, std::string_view base) {
  Program program = must(readUop({"count.uop", fmt::format(R"(version 1
%counts = buffer([1]) : i32
%zeros = buffer([5]) : i32
%clear = store(%counts, 0, 0:i32)
%cleared = after(%counts, %clear)
%pointer = pointer(%cleared, 0)
%i = range(5)
%offset = {}
%old = atomic.add({}, %offset, 1:i32)
%zero = mul(%old, 0)
%put = store(%zeros, %i, %zero)
%loop = end(%put, %i)
%result = after(%cleared, %loop)
sink(%result)
)",
                                                           offset, base)}));
  const std::vector<Rule> rules = must(readRules({"test.rules", "mul_zero: mul(x, 0) -> 0"}));
  const RuleSet set{rules.data()};
  Trace trace;
  REQUIRE(Rewriter(program, trace, set, std::nullopt, {}).sweep(set));
  return must(interpret(program, {}))[0].integer(0);
}

TEST_CASE("algebra neither drops an atomic nor takes it out of its loop") {
  CHECK(countAfterSweep("sub(%i, %i)", "%cleared") == 5);
  CHECK(countAfterSweep("mul(%i, 0)", "%cleared") == 5);
  CHECK(countAfterSweep("mul(%i, 0)", "%pointer") == 5);
}

}  // namespace
}  // namespace ks::test
