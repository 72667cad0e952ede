/// What a sweep looks up for every node: the rules that may fit it, and what has become of its sources.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>

#include "rewrite/rewriter.h"

namespace ks {

/// These run again in later passes, where most nodes have met them already.
inline bool isSimplifying(const Rule* rule) { return rule->apply && rule->pass == "simplify"; }

/// A sweep's rules, by the op of the nodes that they may rewrite.
class RulesByOp {
 public:
  struct Entry {
    const Rule* rule;
    bool simplifies;
  };

  explicit RulesByOp(const RuleSet& rules) {
    for (const Rule* rule : rules) {
      for (const Op op : rule->ops) ++starts_[static_cast<size_t>(op)];
    }
    std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
    entries_.resize(starts_.back());
    for (const Rule* rule : rules | std::views::reverse) {
      const Entry entry{rule, isSimplifying(rule)};
      for (const Op op : rule->ops) entries_[--starts_[static_cast<size_t>(op)]] = entry;
    }
  }

  std::span<const Entry> operator[](Op op) const {
    const auto row = static_cast<size_t>(op);
    return {entries_.data() + starts_[row], entries_.data() + starts_[row + 1]};
  }

  [[nodiscard]] bool fitNothingIn(const Graph& graph) const {
    return std::ranges::all_of(std::views::iota(NodeId{0}, graph.size()),
                               [&](NodeId id) { return (*this)[graph[id].op()].empty(); });
  }

 private:
  std::array<uint32_t, kOpCount + 1> starts_{};
  std::vector<Entry> entries_;
};

/// What has become of each node. A sweep asks this more than anything else, so it is one flat array.
class Results {
 public:
  explicit Results(const Graph& graph) : results_(graph.size()) {}

  [[nodiscard]] Node get(Node node) const {
    return node.id() < results_.size() ? results_[node.id()] : Node();
  }
  void set(Node node, Node result) {
    if (node.id() >= results_.size()) results_.resize(2 * size_t{node.id()});
    results_[node.id()] = result;
  }

  /// `node` over what has become of its sources.
  Node rebuild(Node node) {
    if (std::ranges::all_of(node.sources(), [&](Node source) { return get(source) == source; })) return node;
    sources_.clear();
    for (const Node source : node.sources()) sources_.push_back(get(source));
    return node.graph().copy(node, sources_);
  }

 private:
  std::vector<Node> results_;
  std::vector<Node> sources_;
};

}  // namespace ks
