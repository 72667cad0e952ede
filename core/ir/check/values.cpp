// The checks of constants, inputs, sizes and tuples.
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "ir/check/parts.h"
#include "ir/floats.h"

namespace ks::check {
namespace {

/// A number has one spelling in an argument, or equal constants would be two nodes.
bool isCanonical(DType dtype, int64_t number) {
  if (!dtype.isFloat()) return wrapInteger(dtype, number) == number;
  const auto value = std::bit_cast<double>(number);
  if (std::isnan(value)) return number == std::bit_cast<int64_t>(std::numeric_limits<double>::quiet_NaN());
  return roundTo(dtype.scalar, value) == value;
}

Result<> checkTable(const Parts& node) {
  KS_TRY(checkAllocation(node));
  KS_TRY(need(node[1].is(Op::Tuple), "expected a tuple of constants", node[1]));
  for (const Node item : node[1].sources()) {
    KS_TRY(need(item.is(Op::Const) && item.dtype() == node.dtype, "expected a constant of the table's dtype",
                item));
  }
  double count = 1;
  for (const Node extent : node[0].sources()) {
    KS_TRY(need(extent.is(Op::Const), "a table's extents are constants", extent));
    count *= static_cast<double>(extent.integer());
  }
  if (count == static_cast<double>(node[1].size())) return {};
  return fail(fmt::format("this table's shape has {} elements, not {}", count, node[1].size()));
}

Result<> checkBind(const Parts& node) {
  KS_TRY(need(node[0].is(Op::DefineVar), "bind takes a define_var", node[0]));
  KS_TRY(need(node[1].is(Op::Const) && node[1].dtype() == kIndex && node[1].bounds().within(node[0].bounds()),
              "expected a constant index within the size's limits", node[1]));
  return needDType(node, kIndex);
}

Result<> checkPick(const Parts& node) {
  if (combinesPairs(node[0].op())) {
    KS_TRY(checkPosition(node, 2));
    return needDType(node, node[0][node.arg.number].dtype());
  }
  const Node values = node[0].is(Op::Reduce) ? node[0][0] : node[0];
  KS_TRY(need(values.is(Op::Tuple), "pick takes a tuple, a reduce over one or a combined pair", node[0]));
  KS_TRY(checkPosition(node, values.size()));
  return needDType(node, values[node.arg.number].dtype());
}

}  // namespace

Result<> checkValueOp(const Parts& node) {
  switch (node.op) {
    case Op::Const:
      KS_TRY(need(!node.dtype.isVoid(), "a constant cannot be void"));
      return need(isCanonical(node.dtype, node.arg.number), "the constant is not a value of its dtype");
    case Op::Table: return checkTable(node);
    case Op::Bind: return checkBind(node);
    case Op::Raw:
      for (const Node operand : node.sources)
        KS_TRY(need(isValue(operand), "expected a scalar or a vector", operand));
      return need(!node.dtype.isVoid(), "raw code gives a value, so it needs a dtype");
    case Op::Param: return checkAllocation(node);
    case Op::DefineVar:
      for (const Node limit : node.sources) {
        KS_TRY(need(limit.is(Op::Const) && limit.dtype() == kIndex, "a limit is a constant index", limit));
      }
      KS_TRY(need(node[0].integer() <= node[1].integer(), "the lowest value is above the highest"));
      return needDType(node, kIndex);
    case Op::Tuple:
      for (const Node item : node.sources)
        KS_TRY(need(isValue(item), "a tuple holds scalars and vectors", item));
      return needDType(node, kVoid);
    default: return checkPick(node);
  }
}

}  // namespace ks::check
