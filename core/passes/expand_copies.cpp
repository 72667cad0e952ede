/// Copies what depends on an unroll axis, once for each of its iterations.

#include <algorithm>

#include "ir/bind.h"
#include "ir/build.h"
#include "passes/expand.h"
#include "passes/lanes.h"
#include "passes/reductions.h"

namespace ks {
namespace {

class Unroller {
 public:
  explicit Unroller(Node range) : range_(range), count_(range[0].integer()) {}

  std::optional<std::vector<Node>> copiesOf(Node root) {
    // The copies of a reduce share one loop, which could not lie in a branch of each.
    const auto resists = [&](Node node) { return resistsLanes(node, range_) || node.is(Op::EndIf); };
    const std::vector<Node> nodes = dependents(root, range_);
    if (std::ranges::any_of(nodes, resists)) return std::nullopt;
    for (const Node node : nodes) copies_[node] = node.is(Op::Reduce) ? jam(node) : copy(node);
    return root.dependsOn(range_) ? copies_[root] : std::vector(count_, root);
  }

 private:
  Node copyOf(Node node, size_t i) { return node.dependsOn(range_) ? copies_.at(node)[i] : node; }

  std::vector<Node> copy(Node node) {
    Graph& graph = node.graph();
    std::vector<Node> copies;
    std::vector<Node> sources;
    for (size_t i = 0; i < count_; ++i) {
      sources.clear();
      for (const Node source : node.sources()) sources.push_back(copyOf(source, i));
      if (node == range_) {
        copies.push_back(graph.integer(node.dtype(), static_cast<int64_t>(i)));
      } else if (node.is(Op::Pick) && sources[0].is(Op::Tuple)) {
        copies.push_back(sources[0][node.integer()]);
      } else if (node.is(Op::Unroll) && node[1] == range_) {
        copies.push_back(lane(sources[0], static_cast<int>(i)));
      } else if (isAtomic(node.op())) {
        copies.push_back(withFreshName(graph.copy(node, sources)));
      } else {
        copies.push_back(canonicalIndex(graph.copy(node, sources)));
      }
    }
    return copies;
  }

  /// One reduce for all the copies.
  std::vector<Node> jam(Node reduce) {
    Graph& graph = reduce.graph();
    std::vector<Node> values;
    for (size_t i = 0; i < count_; ++i) values.append_range(itemsOf(copyOf(reduce[0], i)));
    const std::vector<Node> results =
        itemsOf(graph.copy(reduce, joined({graph.tuple(values)}, reduce.loops()), kVoid));
    const size_t each = values.size() / count_;
    std::vector<Node> copies;
    for (size_t i = 0; i < count_; ++i)
      copies.push_back(resultsLike(reduce, Nodes(results).subspan(i * each, each)));
    return copies;
  }

  Node range_;
  size_t count_;
  std::unordered_map<Node, std::vector<Node>> copies_;
};

}  // namespace

std::optional<std::vector<Node>> copiesOf(Node root, Node range) { return Unroller(range).copiesOf(root); }

}  // namespace ks
