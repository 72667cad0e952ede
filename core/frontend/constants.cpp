#include "frontend/constants.h"

#include <algorithm>

#include <fmt/format.h>

#include "eval/interpreter.h"
#include "frontend/refusal.h"
#include "frontend/tensors.h"

namespace ks::frontend {
namespace {

Array spelledOut(Node x) {
  std::vector<int64_t> shape;
  for (const Affine& extent : extentsOf(x)) shape.push_back(extent.constant());
  Array array(x.dtype(), shape);
  for (int64_t position = 0; const Node number : x.is(Op::Table) ? x[1].sources() : Nodes(&x, 1)) {
    x.dtype().isFloat() ? array.setReal(position, number.real())
                        : array.setInteger(position, number.integer());
    ++position;
  }
  return array;
}

}  // namespace

std::optional<Array> constantElements(Node x) {
  if (x.is(Op::Const) || x.is(Op::Table)) return spelledOut(x);
  const std::vector<Node> nodes = topologicalOrder(x);
  const auto varies = [](Node node) {
    return node.is(Op::Param) || node.is(Op::DefineVar) || node.is(Op::Range);
  };
  if (std::ranges::any_of(nodes, varies)) return std::nullopt;
  for (const Node node : nodes) {
    if (node.shape() && elementCount(node.shape()).constant() > kMostConstants) {
      refuse(fmt::format("a value that is needed at compile time can come from at most {} elements",
                         kMostConstants));
    }
  }
  Graph& graph = x.graph();
  const Program program{.graph = std::shared_ptr<Graph>(std::shared_ptr<Graph>(), &graph),  // Not owned.
                        .root = graph.make(Op::Sink, kVoid, {asTensor(x)})};
  Result<std::vector<Array>> outputs = interpret(program, {});
  if (!outputs) refuse(outputs.error().message);
  return std::move(outputs->front());
}

Node constantAt(Graph& graph, const Array& array, int64_t position) {
  return array.dtype.isFloat() ? graph.real(array.dtype, array.real(position))
                               : graph.integer(array.dtype, array.integer(position));
}

}  // namespace ks::frontend
