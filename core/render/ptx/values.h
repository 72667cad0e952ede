/// The registers that hold a kernel's nodes.
#pragma once

#include <unordered_map>
#include <vector>

#include "render/ptx/elementwise.h"

namespace ks::ptx {

class Values {
 public:
  void set(Node node, std::vector<Value> lanes) { lanes_[node] = std::move(lanes); }

  /// A vector is a scalar for each lane.
  [[nodiscard]] std::vector<Value> lanes(Node node) const {
    if (node.is(Op::Const)) return {node.dtype().lanes, constant(node)};
    ensure(lanes_.contains(node), "the linear order computes a value before its use");
    return lanes_.at(node);
  }
  Value operator[](Node scalar) const { return lanes(scalar)[0]; }

 private:
  std::unordered_map<Node, std::vector<Value>> lanes_;
};

}  // namespace ks::ptx
