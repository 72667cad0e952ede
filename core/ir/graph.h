/// The arena that owns nodes and makes each distinct node once.
#pragma once

#include <initializer_list>
#include <memory>
#include <memory_resource>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ir/node.h"
#include "ir/origins.h"

namespace ks {

class Graph {
 public:
  Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  /// A graph with the same nodes under the same ids, which can grow apart from this one.
  [[nodiscard]] std::shared_ptr<Graph> clone() const;

  /// The node with these parts. They must be well formed: see `checkNode` for those that come from a user.
  Node make(Op op, DType dtype, Nodes sources, Arg arg = {});
  Node make(Op op, DType dtype, std::initializer_list<Node> sources, Arg arg = {}) {
    return make(op, dtype, Nodes(sources), arg);
  }
  /// `node` with other sources, and perhaps another dtype. It inherits the origins of `node`.
  Node copy(Node node, Nodes sources) { return copy(node, sources, node.dtype()); }
  Node copy(Node node, Nodes sources, DType dtype);

  /// A constant of any dtype, from an integer that is wrapped or rounded to fit.
  Node integer(DType dtype, int64_t value);
  /// A float constant, rounded to fit.
  Node real(DType dtype, double value);
  Node index(int64_t value) { return integer(kIndex, value); }
  Node boolean(bool value) { return integer(kBool, value ? 1 : 0); }
  Node tuple(Nodes items) { return make(Op::Tuple, kVoid, items); }
  Node indexTuple(std::span<const int64_t> values);
  Node range(std::string_view name, Node extent, AxisKind kind = AxisKind::Loop) {
    return make(Op::Range, extent.dtype(), {extent}, argOf(kind, name));
  }

  /// `base`, or `base_2`, `base_3`, ...: the first that no node of this graph has ever had.
  [[nodiscard]] std::string freshName(std::string_view base) const;

  [[nodiscard]] NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  Node operator[](NodeId id) const { return nodes_[id]; }

  Origins& origins() { return origins_; }
  [[nodiscard]] const Origins& origins() const { return origins_; }

 private:
  Node& slotFor(uint64_t hash, Op op, DType dtype, Nodes sources, const Arg& arg);
  void growTable();
  Nodes keep(Nodes nodes);
  Node inferShape(Op op, Nodes sources);
  Nodes inferOpenRanges(Node node);

  std::pmr::monotonic_buffer_resource arena_;
  std::vector<Node> nodes_;
  std::vector<Node> table_;  ///< Open addressing, at most half full.
  std::unordered_set<std::string> names_;
  mutable std::unordered_map<std::string, int> firstFree_;  ///< Where `freshName` last stopped for a base.
  Origins origins_;
};

}  // namespace ks
