/// Spells out the ops that the target lacks. The rules that fit on one line are in decompose.rules, and the
/// others in the folder decompose.

#include "passes/decompose/groups.h"
#include "passes/passes.h"

namespace ks {

namespace embedded {
std::string_view decomposeRules();
}

std::vector<Rule> decomposeRules() {
  using namespace formula;
  // Narrow floats come first, or a rule that makes two ops of one would round twice.
  std::vector<Rule> rules = narrowFloatRules();
  rules.append_range(embeddedRules("decompose.rules", embedded::decomposeRules()));
  for (const auto group : {integerRules, bitRules, threefryRules, remainderRules, quotientRules,
                           multiplyAddRules, transcendentalRules, floatBitsRules}) {
    rules.append_range(group());
  }
  return rules;
}

Result<> decompose(Rewriter& rewriter) {
  // The polynomials say themselves where they round, so fusing comes before them and not again.
  const RuleSet fusing = rewriter.rulesNamed({"square_as_product", "fuse_multiply_add"});
  const RuleSet last = rewriter.rulesNamed({"decode_narrow_float", "encode_narrow_float", "branch_as_loop"});
  RuleSet others = rewriter.rulesOf({"decompose"});
  for (const Rule* rule : rewriter.rulesNamed({"fuse_multiply_add"})) std::erase(others, rule);
  for (const Rule* rule : last) std::erase(others, rule);
  KS_TRY(rewriter.sweep(fusing));
  KS_TRY(rewriter.sweep(others));
  return rewriter.sweep(last);
}

}  // namespace ks
