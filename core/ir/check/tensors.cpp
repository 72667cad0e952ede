// The checks of the ops that make and read tensors.
#include <algorithm>

#include <fmt/format.h>

#include "ir/check/parts.h"
#include "ir/check/shapes.h"
#include "ir/describe.h"

namespace ks::check {
namespace {

Result<> checkCoordinates(Nodes indices, Node shape) {
  for (const Node index : indices)
    KS_TRY(need(isValueOf(index, kIndex), "expected a scalar of dtype index", index));
  if (indices.size() == shape.size()) return {};
  return fail(fmt::format("the shape {} takes {} indices, not {}", expressionText(shape), shape.size(),
                          indices.size()));
}

Result<> checkStage(const Parts& node) {
  const Nodes loops = node.sources.subspan(4);
  KS_TRY(need(isScalar(node[0]), "a stage's value is a scalar", node[0]));
  KS_TRY(checkShape(node[1]));
  KS_TRY(checkIndices(node[2], "a stage's `at`"));
  KS_TRY(checkCoordinates(node[2].sources(), node[1]));
  KS_TRY(need(isValueOf(node[3], kBool), "a stage's gate is a scalar bool", node[3]));
  KS_TRY(checkLoops(loops));
  return need(std::ranges::none_of(loops, [&](Node range) { return node[1].dependsOn(range); }),
              "a stage's shape cannot depend on its own ranges");
}

Result<> checkGather(Node x, Nodes indices) {
  for (const Node index : indices) {
    KS_TRY(need(
        isTensor(index) && index.dtype().isInteger() && provesSameShape(index.shape(), indices[0].shape()),
        "the indices are integer tensors of one shape", index));
  }
  if (indices.size() == x.shape().size()) return {};
  return fail(fmt::format("the shape {} takes {} indices, not {}", expressionText(x.shape()),
                          x.shape().size(), indices.size()));
}

/// The sources of an op that takes a tensor first.
Result<> checkTensorSources(const Parts& node) {
  const Node x = node[0];
  if (node.op == Op::Expand && isScalar(x)) return checkShape(node[1]);
  KS_TRY(need(isTensor(x), "expected a tensor", x));
  if (node.op == Op::Label) return {};
  if (node.op == Op::Gather) return checkGather(x, node.sources.subspan(1));
  if (node.op == Op::Index) return checkCoordinates(node.sources.subspan(1), x.shape());
  if (node.op == Op::Pad)
    KS_TRY(need(isValueOf(node[3], x.dtype()), "the fill is a scalar of x's dtype", node[3]));
  if (!isMovement(node.op)) KS_TRY(checkCombiner(node, x.dtype()));
  return checkAgainstShape(node.op, x.shape(), node.sources.subspan(1));
}

}  // namespace

Result<> checkTensorOp(const Parts& node) {
  if (node.op == Op::Arange) {
    KS_TRY(checkAllocation(node));
    KS_TRY(need(node.dtype.isInteger(), "arange has an integer dtype"));
    return need(node[0].size() == 1, "arange's shape has one axis", node[0]);
  }
  KS_TRY(node.op == Op::Stage ? checkStage(node) : checkTensorSources(node));
  return needDType(node, node[0].dtype());
}

}  // namespace ks::check
