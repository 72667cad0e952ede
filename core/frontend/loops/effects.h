/// Writes a kernel at the level of memory, one effect after another, as a person would write its code.
#pragma once

#include <string_view>
#include <vector>

#include "ir/graph.h"

namespace ks::frontend {

/// Each access comes `after` the effect before it and inside all open loops, so the graph has one order.
/// A load is no effect: it happens at some time before its first reader. A gate may be none.
class Effects {
 public:
  explicit Effects(Graph& graph) : graph_(&graph) {}

  /// Returns the counter. Names are made unique.
  Node openLoop(std::string_view name, Node extent, AxisKind kind);
  void closeLoop();
  /// Memory that is new in each iteration of the open loops.
  Node define(Op op, DType dtype, Node shape, std::string_view name);

  Node load(Node memory, Node offset, Node gate = {});
  Node store(Node memory, Node offset, Node value, Node gate = {});
  void barrier();

  /// One launch of all the effects so far.
  [[nodiscard]] Node kernel(std::string_view name) const;

 private:
  Node access(Op op, DType dtype, std::vector<Node> sources, Node gate);

  Graph* graph_;
  Node last_;
  std::vector<Node> loops_;
};

Node newBuffer(DType dtype, Node shape, std::string_view name);
/// A new buffer, after a kernel that copies `tensor` into it.
Node copyToBuffer(Node tensor, std::string_view name);
Node after(Node memory, Node effect);

}  // namespace ks::frontend
