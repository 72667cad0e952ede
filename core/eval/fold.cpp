#include "eval/fold.h"

#include <algorithm>
#include <vector>

#include "eval/arithmetic.h"

namespace ks {
namespace {

bool isUndefined(Node node) {
  if (!node.is(Op::TDiv) && !node.is(Op::TMod)) return false;
  const DType dtype = node.dtype();
  const bool overflows =
      dtype.isSigned() && node[0].integer() == boundsOf(dtype).lo && node[1].integer() == -1;
  return node[1].integer() == 0 || overflows;
}

Node constantOf(Graph& graph, DType dtype, eval::Cell cell) {
  if (!dtype.isFloat()) return graph.integer(dtype, static_cast<int64_t>(cell));
  return graph.real(dtype, std::bit_cast<double>(eval::convert(cell, dtype.scalar, Scalar::F64)));
}

}  // namespace

Node foldConstants(Node node) {
  const auto isConstant = [](Node source) { return source.is(Op::Const); };
  if (!isElementwise(node.op()) || !std::ranges::all_of(node.sources(), isConstant)) return {};
  if (isUndefined(node)) return {};

  std::vector<eval::Cell> sources;
  for (const Node source : node.sources()) sources.push_back(eval::cellOf(source));
  const eval::Cell result = eval::compute(node, sources);
  const Node constant = constantOf(node.graph(), node.dtype(), result);
  // A constant knows just one NaN. Arithmetic may return any, but these ops promise its sign or more.
  const bool keepsBits =
      node.is(Op::Bitcast) || node.is(Op::Cast) || node.is(Op::Neg) || node.is(Op::CopySign);
  return keepsBits && eval::cellOf(constant) != result ? Node() : constant;
}

}  // namespace ks
