#include "passes/siblings.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/ranges.h>

#include "ir/build.h"
#include "passes/graph_step.h"
#include "schedule/defaults.h"

namespace ks {
namespace {

/// Beyond this many buffers, a kernel has more streams than a prefetcher follows.
constexpr size_t kMostBuffers = 16;

Nodes loopsOf(Node kernel) { return kernel[0].loops(); }
Node storeOf(Node kernel) { return kernel[0].is(Op::End) ? kernel[0][0] : kernel[0]; }

/// What decides whether kernels can be one. Those of equal depth cannot read each other.
struct Outline {
  int depth = 0;
  bool hasWarps = false;  ///< Then a block axis counts warps, not threads.
  std::vector<std::pair<NodeId, AxisKind>> loops;

  auto operator<=>(const Outline&) const = default;
};

struct Launch {
  std::vector<std::string> kernels;
  std::set<NodeId> buffers;
};

/// Whether a kernel does nothing but store one value. Tiles of several would fight for one cache or one
/// shared memory.
bool isPlain(Node kernel, Nodes nodes) {
  const Node store = storeOf(kernel);
  return store.is(Op::Store) && store[0].is(Op::Buffer) && store[0].name() == kernel.name() &&
         std::ranges::all_of(
             nodes, [&](Node node) { return node == store || node == kernel[0] || !isEffect(node); });
}

class Launches {
 public:
  explicit Launches(Node root) {
    NodeMap<int> depths;
    for (const Node node : topologicalOrder(root)) {
      int depth = 0;
      for (const Node source : node.sources()) depth = std::max(depth, depths.get(source));
      depths[node] = depth + (node.is(Op::Kernel) ? 1 : 0);
      if (node.is(Op::Kernel)) place(node, depth);
    }
  }

  [[nodiscard]] const std::vector<Launch>& all() const { return launches_; }

 private:
  void place(Node kernel, int depth) {
    const std::vector<Node> nodes =
        topologicalOrder(kernel[0], [](Node node) { return !node.is(Op::Kernel); });
    if (!isPlain(kernel, nodes)) return;
    Outline outline{depth};
    for (const Node range : loopsOf(kernel)) outline.loops.emplace_back(range[0].id(), range.axisKind());
    Launch own{{std::string(kernel.name())}};
    for (const Node node : nodes) {
      if (node.is(Op::Param) || node.is(Op::Buffer)) own.buffers.insert(node.id());
      if (node.is(Op::Range) && node.axisKind() == AxisKind::Warp) outline.hasWarps = true;
    }
    const auto [open, isFirst] = open_.try_emplace(outline, launches_.size());
    if (!isFirst && join(launches_[open->second], own)) return;
    open->second = launches_.size();
    launches_.push_back(std::move(own));
  }

  static bool join(Launch& launch, const Launch& newcomer) {
    auto buffers = launch.buffers;
    buffers.insert(newcomer.buffers.begin(), newcomer.buffers.end());
    if (launch.kernels.size() == kMostSiblings || buffers.size() > kMostBuffers) return false;
    launch.buffers = std::move(buffers);
    launch.kernels.append_range(newcomer.kernels);
    return true;
  }

  std::vector<Launch> launches_;
  std::map<Outline, size_t> open_;  ///< The launch that takes the next kernel of each outline.
};

/// With one set of counters, what the values have in common is one node: it is loaded and computed once.
GraphStep merge(Node root, const std::vector<std::string>& names) {
  std::vector<Node> kernels = topologicalOrder(root);
  std::erase_if(
      kernels, [&](Node node) { return !node.is(Op::Kernel) || !std::ranges::contains(names, node.name()); });
  Graph& graph = root.graph();
  const Nodes loops = loopsOf(kernels[0]);
  std::vector<Node> stores;
  for (const Node kernel : kernels) {
    Replacements counters;
    for (size_t i = 0; i < loops.size(); ++i) counters[loopsOf(kernel)[i]] = loops[i];
    stores.push_back(substitute(storeOf(kernel), counters));
  }
  Node effect = graph.make(Op::Group, kVoid, stores);
  if (!loops.empty()) effect = graph.make(Op::End, kVoid, joined({effect}, loops));
  const Node merged = graph.copy(kernels[0], {&effect, 1});
  Replacements shared;
  for (const Node kernel : kernels) shared[kernel] = merged;
  return {kernels[0], merged, substitute(root, shared),
          fmt::format("{} have the same loops, and none reads another", fmt::join(names, ", "))};
}

}  // namespace

Rule mergeSiblingsRule() {
  return {.name = "merge_sibling_kernels",
          .comment =
              "Kernels with the same loops that do not wait for each other are one launch, and share "
              "their loads."};
}

void mergeSiblings(Rewriter& rewriter) {
  for (const Rule* rule : rewriter.rulesNamed({"merge_sibling_kernels"})) {
    const Launches launches(rewriter.root());
    for (const Launch& launch : launches.all()) {
      if (launch.kernels.size() > 1)
        makeStep(rewriter, *rule, [&] { return merge(rewriter.root(), launch.kernels); });
    }
  }
}

}  // namespace ks
