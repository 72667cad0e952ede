#include "frontend/loops/element.h"

#include <fmt/format.h>

#include "frontend/numpy/conversion.h"
#include "ir/build.h"

namespace ks::frontend {
namespace {

/// Proofs about indices assume that sums do not wrap, which is certain only within these bounds.
constexpr Bounds kExact{-(int64_t{1} << 62), int64_t{1} << 62};

bool includes(Node gate, Node condition) {
  for (; gate != condition && gate.is(Op::And); gate = gate[0]) {
    if (gate[1] == condition) return true;
  }
  return gate == condition;
}

Affine fromStart(Graph& graph, const Value& given, const Affine& length) {
  const DType dtype = dtypeOf(given);
  if (!dtype.isInteger()) {
    refuse(fmt::format("an index must be an integer, not {}", kindOf(given)),
           "divide with `//`, or convert with `int(...)`");
  }
  Affine index = toIndex(given, "an index");
  if (index.isConstant() && length.isConstant() &&
      (index.constant() >= length.constant() || index.constant() < -length.constant())) {
    refuse(fmt::format("the index {} is out of range for a length of {}", textOf(index), textOf(length)));
  }
  if (dtype.isUnsigned() || atMost(0, index)) return index;
  if (atMost(index, -1)) return index + length;
  return where(apply(Op::Lt, {index.node(graph), graph.index(0)}), (index + length).node(graph),
               index.node(graph));
}

}  // namespace

Element::Element(Node shape, const Values& given, Node gate) : inside(shape.graph().boolean(true)) {
  Graph& graph = shape.graph();
  const auto require = [&](Node condition) {
    if (!includes(gate, condition)) inside = narrowed(inside, condition);
  };
  for (size_t axis = 0; axis < given.size(); ++axis) {
    const Affine length = shape[axis];
    const Affine sum = fromStart(graph, given[axis], length);
    Node index = sum.node(graph);
    // `--check` knows the unsigned comparison, and reports where it fails.
    const bool isData = plain(given[axis]).is<Tensor>() && !(atMost(0, sum) && atMost(sum + 1, length));
    if (sum.bounds().within(kExact) && !isData) {
      if (!atMost(0, sum)) require(apply(Op::Le, {graph.index(0), index}));
      if (!atMost(sum + 1, length)) require(apply(Op::Lt, {index, shape[axis]}));
    } else {
      const Node fits = apply(Op::Lt, {cast(index, Scalar::U64), cast(shape[axis], Scalar::U64)});
      require(fits);
      index = where(fits, index, graph.index(0));
    }
    indices.push_back(index);
  }
}

Node narrowed(Node gate, Node condition) {
  if (condition.asInteger() == 1 || includes(gate, condition)) return gate;
  return gate.asInteger() == 1 ? condition : apply(Op::And, {gate, condition});
}

}  // namespace ks::frontend
