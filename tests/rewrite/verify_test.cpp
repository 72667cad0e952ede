// `rules --verify` catches wrong rules, and each verdict means what it says. tests/app runs it on ours.
#include "lab/verify.h"

#include <catch2/matchers/catch_matchers_string.hpp>

#include "ir/build.h"
#include "passes/pipeline.h"
#include "syntax/file.h"
#include "tests/support/must.h"

namespace ks::test {
namespace {

using Catch::Matchers::ContainsSubstring;

struct Added {
  explicit Added(SourceFile file) {
    const Settings settings{.addedRules = {std::move(file)}};
    const std::vector<Rule> all = must(listRules(settings));
    const auto own = std::span(all).subspan(must(listRules({})).size());
    rules.assign(own.begin(), own.end());
    verification = verifyRules(all, own, settings);
  }

  std::vector<Rule> rules;
  Verification verification;
};

/// Of the first rule.
RuleReport reportOn(const std::string& rules) { return Added({"test.rules", rules}).verification.reports[0]; }

bool canProve() { return !verifyRules({}, {}, {}).prover.empty(); }

TEST_CASE("a wrong rule gets a counterexample") {
  const Added added(must(readFile("tests/rewrite/wrong.rules")));
  for (size_t i = 0; const Rule& rule : added.rules) {
    const RuleReport& report = added.verification.reports[i++];
    INFO(rule.name);
    CHECK(report.verdict == Verdict::Wrong);
    CHECK_THAT(report.counterexample, ContainsSubstring(rule.comment));
  }
}

TEST_CASE("a wrong rule in C++ gets one too") {
  const auto unguarded = [](Node shift) -> Rewrite {
    const Node mask = shift.graph().integer(shift.dtype(), shift.dtype().bits() - 1);
    return apply(Op::Shl, {shift[0], apply(Op::And, {shift[1], mask})});
  };
  const std::array rules{Rule{.name = "wrapping_shift", .ops = {Op::Shl}, .apply = always(unguarded)}};
  CHECK_THAT(verifyRules(rules, rules, {}).reports[0].counterexample, ContainsSubstring("shl(a, b) is 0"));
}

TEST_CASE("a right rule that is not exact passes under its flag alone") {
  for (const auto& [flag, body] :
       {std::pair{"reordering", "sub(sub(a, b), c) -> sub(a, add(b, c)) if is_float(a)"},
        {"reordering", "fdiv(1, fdiv(a, b)) -> fdiv(b, a)"},
        {"approximating", "log(add(x, 1)) -> log1p(x)"}}) {
    INFO(body);
    const RuleReport flagged = reportOn(std::string("r [") + flag + "]: " + body);
    INFO(flagged.detail);
    CHECK(flagged.verdict == Verdict::Tested);
    CHECK(reportOn(std::string("r: ") + body).verdict == Verdict::Wrong);
  }
  CHECK(reportOn("r: mul(x, 0) -> 0 if is_float(x) and fast_math").verdict == Verdict::Tested);
}

TEST_CASE("rules that loop are named, and their bystanders are not") {
  const Added added({"test.rules",
                     "there: sub(x, y) -> add(x, neg(y))\nback: add(x, neg(y)) -> sub(x, y)\n"
                     "bystander: xor(sub(x, y), 0) -> sub(x, y)\ncount: ne(x, c) -> ne(add(x, 1), lo(c) + 1) "
                     "if is_const(c) and is_index(c)"});
  const std::vector<RuleReport>& reports = added.verification.reports;
  CHECK_THAT(reports[0].counterexample, ContainsSubstring("for ever: back, there"));
  CHECK(reports[1].verdict == Verdict::Loops);
  CHECK(reports[2].ok());
  CHECK_THAT(reports[3].counterexample, ContainsSubstring("count"));
}

TEST_CASE("a loop with the canonical form of indices is a warning") {
  const RuleReport report = reportOn("twice: mul(x, 2) -> add(x, x)");
  CHECK(report.ok());
  CHECK_THAT(report.detail,
             ContainsSubstring("index: these rules keep rewriting for ever: canonical_index, twice"));
}

TEST_CASE("a rule that never fires is said to") {
  CHECK(reportOn("r: sqrt(x) -> x if is_int(x)").verdict == Verdict::NeverFired);
}

TEST_CASE("proofs") {
  if (!canProve()) SKIP("there is no Z3");
  CHECK(reportOn("r: sub(add(x, y), y) -> x if is_int(x)").verdict == Verdict::Proved);
  CHECK(reportOn("r: lt(x, add(x, 1)) -> true if is_index(x)").verdict == Verdict::Proved);
  CHECK(reportOn("r: popcount(not(x)) -> sub(bits(x), popcount(x)) if bits(x) <= 16").verdict ==
        Verdict::Proved);
  CHECK(reportOn("r: square(neg(x)) -> square(x)").verdict == Verdict::PartlyProved);
  // No test would hit on the one value, or on the one bound, for which these are wrong.
  CHECK_THAT(reportOn("r: eq(mul(x, 48271), 1) -> false if is_unsigned(x) and bits(x) == 32").counterexample,
             ContainsSubstring("x = 524870255 : u32"));
  CHECK_THAT(reportOn("r: abs(x) -> x if lo(x) >= 0 or lo(x) * 7 == -864192").counterexample,
             ContainsSubstring("lo -123456"));
}

}  // namespace
}  // namespace ks::test
