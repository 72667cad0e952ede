#include "schedule/rounding.h"

#include <algorithm>

#include "eval/leeway.h"
#include "schedule/use.h"

namespace ks {
namespace {

/// A product fuses into a sum unless all lanes share it or it is folded, and a function of a constant is
/// folded where any other becomes a polynomial. Each copy of a sum has an order of its own.
bool dependsOnItsLoops(Node stage) {
  bool adds = false;
  bool mayMultiply = false;
  for (const Node node : bodyOf(stage)) {
    if (!node.dtype().isFloat()) continue;
    const bool reorders = node.is(Op::Reduce) && (node.combiner() == Op::Add || node.combiner() == Op::Mul);
    if (reorders || isApproximated(node.op())) return true;
    adds = adds || node.is(Op::Add);
    const bool readsValue = node.is(Op::Index) && node[0].is(Op::Stage);  // It may yet be inlined.
    mayMultiply = mayMultiply || node.is(Op::Mul) || node.is(Op::Square) || readsValue;
  }
  return adds && mayMultiply;
}

/// With other data, that is. A test for NaN, or against a constant, meets no second copy.
bool isCompared(const Survey& survey, Node stage) {
  const auto isRead = [&](Node node) { return node.is(Op::Index) && node[0] == stage; };
  const auto comparesIt = [&](Node node) {
    return isComparison(node.op()) && node[0] != node[1] && !node[0].is(Op::Const) &&
           !node[1].is(Op::Const) && std::ranges::any_of(partsOf(node), isRead);
  };
  return std::ranges::any_of(survey.readersOf(stage),
                             [&](Node reader) { return std::ranges::any_of(bodyOf(reader), comparesIt); });
}

}  // namespace

bool copiesCouldDisagree(const Survey& survey, Node stage) {
  if (!dependsOnItsLoops(stage)) return false;
  const Use use = useOf(survey, stage);
  return use.reads > 1 && use.inReduction && isCompared(survey, stage);
}

}  // namespace ks
