// The checks of loops, branches and reductions.

#include <fmt/format.h>

#include "ir/build.h"
#include "ir/check/parts.h"

namespace ks::check {
namespace {

/// A value and its position, or a maximum and its sum.
Result<> checkPair(Op combiner, Node first, Node second) {
  KS_TRY(need(isValue(first) && isValue(second) && first.dtype().lanes == second.dtype().lanes,
              "a pair is two scalars, or two vectors with equal lanes"));
  if (combiner != Op::Softmax) return need(second.dtype().isInteger(), "a position is an integer", second);
  return need(first.dtype().isFloat() && second.dtype() == first.dtype(),
              "softmax combines pairs of one float dtype");
}

Result<> checkCombinedPairs(Op combiner, Node values) {
  KS_TRY(need(values.is(Op::Tuple) && values.size() > 0 && values.size() % 2 == 0,
              "this combiner takes a tuple of pairs, like [x, k]", values));
  for (size_t i = 0; i < values.size(); i += 2) KS_TRY(checkPair(combiner, values[i], values[i + 1]));
  return {};
}

Result<> checkCombiningOp(const Parts& node) {
  KS_TRY(checkPair(node.op, node[0], node[1]));
  KS_TRY(need(isValueOf(node[2], node[0].dtype()) && isValueOf(node[3], node[1].dtype()),
              "the two pairs differ in dtype"));
  return needDType(node, kVoid);
}

Result<> checkIf(const Parts& node) {
  KS_TRY(need(isValueOf(node[0], kBool), "a branch's condition is a scalar bool", node[0]));
  if (node.sources.size() == 1) return needDType(node, kVoid);
  KS_TRY(need(isValue(node[1]), "expected a scalar or a vector", node[1]));
  return needDType(node, node[1].dtype());
}

Result<> checkEndIf(const Parts& node) {
  KS_TRY(need(node[1].is(Op::If), "endif closes an if", node[1]));
  if (node.sources.size() == 2) {
    KS_TRY(need(isEffect(node[0]), "without a value for the other case, endif takes an effect", node[0]));
    return needDType(node, kVoid);
  }
  KS_TRY(need(isValue(node[0]), "expected a scalar or a vector", node[0]));
  KS_TRY(need(isValueOf(node[2], node[0].dtype()), "both cases have one dtype", node[2]));
  KS_TRY(
      need(!node[2].dependsOn(node[1]), "the other case lies outside the branch, so it cannot depend on it"));
  return needDType(node, node[0].dtype());
}

Result<> checkCombined(const Parts& node) {
  if (const auto combiner = static_cast<Op>(node.arg.number); combinesPairs(combiner))
    return checkCombinedPairs(combiner, node[0]);
  const bool several = node.op == Op::Reduce && node[0].is(Op::Tuple) && node[0].size() > 0;
  const Nodes values = several ? node[0].sources() : node.sources.first(1);
  for (const Node value : values) {
    KS_TRY(need(isValue(value), "expected a scalar or a vector", value));
    KS_TRY(need(value.dtype() == values[0].dtype(), "the values of one reduce share a dtype"));
  }
  return checkCombiner(node, values[0].dtype());
}

}  // namespace

Result<> checkLoops(Nodes ranges) {
  for (const Node range : ranges) KS_TRY(need(range.is(Op::Range), "expected a range", range));
  for (size_t outer = 0; outer < ranges.size(); ++outer) {
    for (const Node inner : ranges.subspan(outer + 1)) {
      if (inner == ranges[outer]) return fail(fmt::format("the range {} is given twice", inner.name()));
      if (!ranges[outer].dependsOn(inner)) continue;
      return fail(
          fmt::format("the extent of {} depends on {}, a loop inside it", ranges[outer].name(), inner.name()),
          "the outermost range comes first");
    }
  }
  return {};
}

Result<> checkLoopOp(const Parts& node) {
  if (node.op == Op::If) return checkIf(node);
  if (node.op == Op::EndIf) return checkEndIf(node);
  if (combinesPairs(node.op)) return checkCombiningOp(node);
  if (node.op == Op::Range) {
    KS_TRY(need(isScalarInteger(node[0]), "an extent is a scalar integer", node[0]));
  } else {
    KS_TRY(node.op == Op::End ? need(isEffect(node[0]), "end takes an effect", node[0])
                              : checkCombined(node));
    KS_TRY(checkLoops(node.sources.subspan(1)));
  }
  return needDType(node, node.op == Op::End ? kVoid : node[0].dtype());
}

}  // namespace ks::check
