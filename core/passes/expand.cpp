/// Turns vector axes into vectors and unroll axes into copies.
///
/// Lanes run inside every real loop. So a reduce that depends on a lane is not repeated: it stays one
/// loop, with a vector or a tuple of values. That is what makes a register tile.

#include <algorithm>

#include "ir/affine.h"
#include "ir/bind.h"
#include "ir/build.h"
#include "passes/passes.h"
#include "passes/reductions.h"

namespace ks {
namespace {

/// The last of a closer's ranges that has this kind.
Node laneOf(Node closer, AxisKind kind) {
  const auto found = std::ranges::find_last(closer.loops(), kind, &Node::axisKind);
  return found.empty() ? Node() : found.front();
}

std::vector<Node> otherLoops(Node closer, Node range) {
  std::vector<Node> loops(std::from_range, closer.loops());
  std::erase(loops, range);
  return loops;
}

/// `end` without one of its ranges, around a new effect.
Node endWithout(Node end, Node range, Node effect) {
  const std::vector<Node> loops = otherLoops(end, range);
  return loops.empty() ? effect : end.graph().copy(end, joined({effect}, loops));
}

/// Memory and loops exist once for all lanes, so they may not depend on one.
bool canExpand(Nodes nodes, Node range) {
  return std::ranges::none_of(nodes, [&](Node node) {
    return isMemory(node) || node.is(Op::End) || (node.is(Op::Range) && node != range) ||
           (node.is(Op::Scan) && node[1] == range);
  });
}

constexpr std::string_view kNotExpandable = "a memory, a loop or a running value depends on the axis";

Rewrite separateLanes(Node reduce) {
  Node range = laneOf(reduce, AxisKind::Warp);
  if (!range) range = laneOf(reduce, AxisKind::Vector);
  if (!range) range = laneOf(reduce, AxisKind::Unroll);
  if (!range || reduce.loops().size() == 1) return decline("it has no lane among other ranges");
  const Node inner = reduce.graph().copy(reduce, joined({reduce[0]}, otherLoops(reduce, range)));
  return reduceAgain(reduce, inner, {&range, 1});
}

/// Rebuilds what depends on a vector axis, with a lane for each of its iterations.
class Widener {
 public:
  explicit Widener(Node range) : range_(range), lanes_(static_cast<int>(range[0].integer())) {}

  /// The vector for `root`. An effect stays an effect, and a tuple becomes a tuple of vectors.
  Rewrite widen(Node root) {
    const auto nodes =
        topologicalOrder(root, [&](Node node) { return node.dependsOn(range_) && !isRamp(node); });
    if (!canExpand(nodes, range_)) return decline(kNotExpandable);
    if (std::ranges::any_of(nodes, [](Node node) { return node.dtype().isVector() || node.is(Op::Gep); })) {
      return decline("something that depends on the axis is a vector already");
    }
    for (const Node node : nodes) wide_[node] = rebuild(node);
    return vectorOf(root);
  }

 private:
  [[nodiscard]] bool isRamp(Node node) const {
    return node == range_ || (node.dtype() == kIndex && Affine(node).stride(range_));
  }

  Node vectorOf(Node node) {
    if (const auto known = wide_.find(node); known != wide_.end()) return known->second;
    if (!node.dependsOn(range_))
      return node.is(Op::Tuple) ? rebuild(node) : node.dtype().isVoid() ? node : splat(node, lanes_);
    Graph& graph = node.graph();
    const DType dtype = node.dtype();
    const int64_t stride = node == range_ ? 1 : *Affine(node).stride(range_);
    const Node base =
        node == range_ ? graph.integer(dtype, 0) : (Affine(node) - Affine(range_) * stride).node(graph);
    return graph.make(Op::Ramp, dtype.withLanes(lanes_), {base, graph.integer(dtype, stride)});
  }

  Node rebuild(Node node) {
    std::vector<Node> sources;
    for (const Node source : node.sources()) {
      const bool isLoop = !sources.empty() && (node.is(Op::Reduce) || node.is(Op::Scan));
      const bool isAccess = node.is(Op::Load) || node.is(Op::Store);
      const bool isSharedGate =
          isAccess && sources.size() + 1 == node.size() && gateOf(node) && !source.dependsOn(range_);
      sources.push_back(isLoop || isSharedGate || isMemory(source) ? source : vectorOf(source));
    }
    return node.graph().copy(node, sources, node.dtype().isVoid() ? kVoid : node.dtype().withLanes(lanes_));
  }

  Node range_;
  int lanes_;
  Replacements wide_;
};

Rewrite expandVector(Node closer) {
  const Node range = laneOf(closer, AxisKind::Vector);
  if (!range) return decline("it has no vector axis");
  const int64_t lanes = range[0].asInteger().value_or(0);
  if (lanes < 2 || lanes > kMaxLanes) return decline("the extent is not a constant from 2 to 64");
  const Rewrite wide = Widener(range).widen(closer[0]);
  if (!wide) return wide;
  if (closer.is(Op::End)) return endWithout(closer, range, *wide);
  std::vector<Node> results = itemsOf(*wide);
  for (Node& result : results) {
    result = closer.graph().make(Op::Horizontal, result.dtype().element(), {result}, closer.arg());
  }
  return resultsLike(closer, results);
}

/// Copies what depends on an unroll axis, once for each of its iterations.
class Unroller {
 public:
  explicit Unroller(Node range) : range_(range), count_(range[0].integer()) {}

  std::optional<std::vector<Node>> copiesOf(Node root) {
    const std::vector<Node> nodes = dependents(root, range_);
    if (!canExpand(nodes, range_)) return std::nullopt;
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

Rewrite unroll(Node closer) {
  const Node range = laneOf(closer, AxisKind::Unroll);
  if (!range) return decline("it has no unroll axis");
  const int64_t count = range[0].asInteger().value_or(0);
  if (count < 1 || count > kMostCopies) return decline("the extent is not a small constant");
  const auto copies = Unroller(range).copiesOf(closer[0]);
  if (!copies) return decline(kNotExpandable);
  if (closer.is(Op::End)) return endWithout(closer, range, closer.graph().make(Op::Group, kVoid, *copies));
  std::vector<Node> results = itemsOf(copies->front());
  for (const Node copy : Nodes(*copies).subspan(1)) {
    const std::vector<Node> items = itemsOf(copy);
    for (size_t i = 0; i < items.size(); ++i) results[i] = apply(closer.combiner(), {results[i], items[i]});
  }
  return resultsLike(closer, results);
}

}  // namespace

std::vector<Rule> expandRules() {
  constexpr auto kExact = Exactness::Exact;
  constexpr auto kReordering = Exactness::Reordering;
  constexpr bool kRequired = true;
  return {
      {"separate_lanes",
       "Each lane of a reduction keeps a result of its own, and they are combined at the end.",
       {Op::Reduce},
       always(separateLanes),
       kReordering,
       kRequired},
      {"vectorize_loop",
       "A vector axis becomes the lanes of everything that depends on it.",
       {Op::End},
       always(expandVector),
       kExact,
       kRequired},
      {"vectorize_reduce",
       "A reduction over a vector axis combines the lanes of one vector.",
       {Op::Reduce},
       always(expandVector),
       kReordering,
       kRequired},
      {"unroll_loop",
       "An unroll axis becomes copies of everything that depends on it. Reductions share their loop.",
       {Op::End},
       always(unroll),
       kExact,
       kRequired},
      {"unroll_reduce",
       "A reduction over an unroll axis is a chain of its combiner.",
       {Op::Reduce},
       always(unroll),
       kReordering,
       kRequired},
  };
}

Result<> expand(Rewriter& rewriter) {
  // Vectors before copies, so that each vector is made once.
  KS_TRY(rewriter.sweep(
      rewriter.rulesNamed({"separate_lanes", "vectorize_loop", "vectorize_reduce", "pick_item"})));
  KS_TRY(rewriter.sweep(rewriter.rulesOf({"expand"})));
  return rewriter.sweep(rewriter.rulesOf({"simplify"}));
}

}  // namespace ks
