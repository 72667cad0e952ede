/// Shares barriers, and fetches a GPU's next tile while it works on this one.
///
/// `bufferize` gives each shared tile two barriers: one before it is written and one before it is read.
/// The tiles of one loop can do with the same two. With asynchronous copies and room for two sets of
/// tiles, one barrier is enough, and nobody waits for main memory.

#include <algorithm>

#include <fmt/format.h>

#include "ir/affine.h"
#include "ir/bind.h"
#include "ir/build.h"
#include "ir/nest.h"
#include "passes/cache_hints.h"
#include "passes/passes.h"

namespace ks {
namespace {

/// Other kernels have run already.
bool isOwn(Node node) { return !node.is(Op::Kernel); }

std::vector<Node> nodesOf(Node kernel) { return topologicalOrder(kernel[0], isOwn); }

bool holdsEffects(Node node) { return node.is(Op::End) || node.is(Op::Group); }

/// The stores of an effect that is one, or a loop or a group of them.
std::vector<Node> storesOf(Node effect) {
  std::vector<Node> stores =
      topologicalOrder(effect, [](Node node) { return holdsEffects(node) || node.is(Op::Store); });
  std::erase_if(stores, [](Node node) { return !node.is(Op::Store); });
  return stores;
}

/// Whether an effect is nothing but stores. One that was folded away leaves the barrier that it came after.
bool onlyStores(Node effect) {
  return std::ranges::all_of(topologicalOrder(effect, holdsEffects), [](Node holder) {
    return std::ranges::all_of(holder.sources(), [](Node source) {
      return holdsEffects(source) || source.is(Op::Store) || source.is(Op::Range);
    });
  });
}

bool writesTile(Node effect) {
  const std::vector<Node> stores = storesOf(effect);
  return !stores.empty() &&
         std::ranges::all_of(stores, [](Node store) { return memoryOf(store[0]).is(Op::DefineShared); });
}

/// Whether a barrier follows the filling of tiles from main memory, and so nothing that another barrier
/// orders.
bool followsCopies(Node barrier) {
  if (!barrier.is(Op::Barrier) || barrier.size() == 0 || !std::ranges::all_of(barrier.sources(), writesTile))
    return false;
  const auto isOrdered = [&](Node node) {
    return node.is(Op::After) && memoryOf(node).is(Op::DefineShared) &&
           !(node[0].is(Op::DefineShared) && node.size() == 2 && node[1].is(Op::Barrier) &&
             std::ranges::all_of(node[1].sources(), [](Node source) { return source.is(Op::Range); }));
  };
  return std::ranges::none_of(topologicalOrder(barrier, isOwn), isOrdered);
}

Rewrite shareBarriers(Node kernel) {
  const std::vector<Node> nodes = nodesOf(kernel);
  const LoopNest nest(nodes);
  std::vector<Node> barriers = nodes;
  std::erase_if(barriers, std::not_fn(followsCopies));
  Replacements shared;
  for (const Node barrier : barriers) {
    std::vector<Node> effects;
    for (const Node other : barriers) {
      if (nest.loopOf(other) == nest.loopOf(barrier)) effects.append_range(other.sources());
    }
    if (effects.size() > barrier.size()) shared[barrier] = kernel.graph().copy(barrier, effects);
  }
  if (shared.empty()) return decline("no two tiles are filled in one loop");
  return substitute(kernel, shared);
}

/// The load that a store passes on unchanged, if an asynchronous copy can do the two.
Node copiedBy(Node store) {
  Node load = store[2];
  if (load.is(Op::Vectorize) && load[0].is(Op::Gep)) {
    const Node wide = load[0][0];
    for (int i = 0; i < load.dtype().lanes; ++i) {
      if (wide.dtype() != load.dtype() || load[i] != lane(wide, i)) return {};
    }
    load = wide;
  }
  if (!load.is(Op::Load) || load.dtype().bytes() * load.dtype().lanes < 4) return {};
  const Node from = load[0];
  const bool isFinished =
      from.is(Op::Param) || (from.is(Op::After) && from.size() == 2 && from[1].is(Op::Kernel));
  return isFinished ? load : Node();
}

/// A load or a copy that also needs `condition`, if there is one.
Node gated(Node access, Node condition) {
  if (!condition) return access;
  std::vector<Node> sources(std::from_range, access.sources());
  if (gateOf(access)) {
    sources.back() = apply(Op::And, {sources.back(), condition});
  } else {
    sources.push_back(condition);
  }
  return access.graph().copy(access, sources);
}

/// Turns `for k: barrier; fill(k); barrier; use` into `copy(0); for k: wait; barrier; copy(k + 1); use`,
/// where the copies go to the two halves of the memory by turns.
class DoubleBuffer {
 public:
  DoubleBuffer(const std::vector<Node>& nodes, const LoopNest& nest, Node filled)
      : graph_(filled.graph()),
        nodes_(nodes),
        filled_(filled),
        loop_(nest.loopOf(filled)),
        around_(nest.path(nest.parent(loop_))) {
    for (const Node store : storesOf(graph_.make(Op::Group, kVoid, filled.sources()))) {
      stores_.push_back(store);
      const Node memory = memoryOf(store[0]);
      const Node shape = graph_.indexTuple(std::array{int64_t{2}, halfOf(memory)});
      doubled_[memory] = graph_.copy(memory, joined({shape}, around_));
    }
  }

  [[nodiscard]] bool canCopy() const {
    // Only `filled` may stand between the stores and the loads: any other order is not ours to change.
    const auto isPlainUse = [&](Node node) {
      if (!(node.is(Op::Load) || isWrite(node.op())) || !doubled_.contains(memoryOf(node[0]))) return true;
      if (node[1].dtype() != kIndex || !node[0].is(Op::After) || node[0].size() != 2 ||
          !node[0][0].is(Op::DefineShared))
        return false;
      return node.is(Op::Load) ? node[0][1] == filled_ : std::ranges::contains(stores_, node);
    };
    // A copy will depend on the threads around it, so each of them would make it unless they share it out.
    const auto isSharedOut = [&](Node store) {
      return std::ranges::all_of(around_, [&](Node range) {
        return !isInWorkgroup(range.axisKind()) ||
               std::ranges::contains(store.openRanges(), range.axisKind(), &Node::axisKind);
      });
    };
    // After the last iteration the copy is gated, but a load that gives it its address would not be.
    const auto readsOnlyItsTile = [&](Node store) {
      const auto isOtherLoad = [&](Node node) { return node.is(Op::Load) && node != copiedBy(store); };
      return std::ranges::none_of(dependents(store, loop_), isOtherLoad);
    };
    return std::ranges::all_of(stores_,
                               [&](Node store) {
                                 return copiedBy(store) && isSharedOut(store) && readsOnlyItsTile(store);
                               }) &&
           std::ranges::all_of(nodes_, isPlainUse) && std::ranges::all_of(filled_.sources(), onlyStores);
  }

  [[nodiscard]] int64_t addedBytes() const {
    int64_t bytes = 0;
    for (const auto& [memory, doubled] : doubled_)
      bytes += (2 * halfOf(memory) - elementCount(memory.shape()).constant()) * memory.dtype().bytes();
    return bytes;
  }

  Node rewrite(Node kernel) {
    const Node start = graph_.make(Op::Barrier, kVoid, around_);
    const Node first = copies(start, 0, true);
    const Node turn = graph_.make(Op::Barrier, kVoid, {graph_.make(Op::Wait, kVoid, {first, loop_})});
    const Node next = copies(turn, Affine(loop_) + 1, false);
    Replacements moved;
    for (const Node load : nodes_) {
      if (!load.is(Op::Load) || !doubled_.contains(memoryOf(load[0]))) continue;
      std::vector<Node> sources(std::from_range, load.sources());
      sources[0] = graph_.make(Op::After, load[0].dtype(), {doubled_.at(memoryOf(load[0])), turn, next});
      sources[1] = offsetIn(sources[0], load[1], loop_);
      moved[load] = graph_.copy(load, sources);
    }
    return substitute(kernel, moved);
  }

 private:
  /// Rounded up, so that both halves are aligned for wide accesses.
  static int64_t halfOf(Node memory) {
    constexpr int64_t kAlignment = 4;
    return ceilDivide(elementCount(memory.shape()), kAlignment).constant() * kAlignment;
  }

  [[nodiscard]] Node offsetIn(Node memory, Node offset, const Affine& iteration) const {
    return (remainder(iteration, 2) * memoryOf(memory).shape()[1] + offset).node(graph_);
  }

  /// The fills of one iteration as copies that start after `barrier`. The first ones need loops of their own.
  Node copies(Node barrier, const Affine& iteration, bool first) {
    const Replacements shifted{{loop_, iteration.node(graph_)}};
    const Node exists =
        provesAtMost(iteration + 1, loop_[0]) ? Node() : apply(Op::Lt, {iteration.node(graph_), loop_[0]});
    Replacements replaced;
    for (const Node store : stores_) {
      const Node memory =
          graph_.make(Op::After, store[0].dtype(), {doubled_.at(memoryOf(store[0])), barrier});
      const Node offset = offsetIn(memory, bindRanges(store[1], shifted), iteration);
      std::vector<Node> sources{memory, offset, gated(bindRanges(copiedBy(store), shifted), exists)};
      if (gateOf(store)) sources.push_back(bindRanges(gateOf(store), shifted));
      replaced[store] = gated(graph_.make(Op::CopyAsync, kVoid, sources), exists);
    }
    const Node fills = substitute(graph_.make(Op::Group, kVoid, filled_.sources()), replaced);
    if (!first) return fills;
    Replacements renamed;
    for (const Node end : topologicalOrder(fills, holdsEffects)) {
      for (const Node range : end.loops()) {
        renamed[range] =
            graph_.range(graph_.freshName(fmt::format("{}_first", range.name())), range[0], range.axisKind());
      }
    }
    return substitute(fills, renamed);
  }

  Graph& graph_;
  const std::vector<Node>& nodes_;
  Node filled_;
  Node loop_;
  std::vector<Node> around_;  ///< The loops outside. The first copy is made again in each iteration of each.
  std::vector<Node> stores_;
  Replacements doubled_;
};

Rewrite doubleBuffer(Node kernel, const Settings& settings) {
  if (!settings.target->hasAsyncCopy) return decline("the target has no asynchronous copies");
  const std::vector<Node> nodes = nodesOf(kernel);
  const LoopNest nest(nodes);
  int64_t room = settings.target->sharedBytes;
  for (const Node node : nodes) {
    if (!node.is(Op::DefineShared)) continue;
    if (!elementCount(node.shape()).isConstant()) return decline("the size of a tile is not constant");
    room -= elementCount(node.shape()).constant() * node.dtype().bytes();
  }
  for (const Node node : nodes) {
    const Node loop = nest.loopOf(node);
    if (!followsCopies(node) || !loop || loop.axisKind() != AxisKind::Loop || loop.dtype() != kIndex)
      continue;
    DoubleBuffer buffer(nodes, nest, node);
    if (buffer.canCopy() && buffer.addedBytes() <= room) return buffer.rewrite(kernel);
  }
  return decline("no loop copies tiles straight from main memory, or there is no room for a second set");
}

}  // namespace

std::vector<Rule> overlapRules() {
  std::vector<Rule> rules{
      {"share_barriers",
       "Tiles that are filled in the same loop wait at the same barrier.",
       {Op::Kernel},
       always(shareBarriers)},
      {"double_buffer",
       "The next tiles are on their way into a second buffer while these are used.",
       {Op::Kernel},
       doubleBuffer},
      streamStoresRule(),
  };
  rules.append_range(prefetchRules());
  return rules;
}

Result<> overlap(Rewriter& rewriter) {
  if (rewriter.target().isGpu()) return rewriter.sweep(rewriter.rulesOf({"overlap"}));
  streamStores(rewriter);
  addPrefetches(rewriter);
  return {};
}

}  // namespace ks
