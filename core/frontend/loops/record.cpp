#include "frontend/loops/record.h"

#include <algorithm>
#include <ranges>

#include "frontend/extents.h"
#include "frontend/loops/effects.h"
#include "ir/build.h"

namespace ks::frontend {
namespace {

using Statements = std::span<const Statement>;

bool isLoopOf(const Statement& statement, AxisKind kind) {
  return statement.node.is(Op::Range) && statement.node.axisKind() == kind;
}

/// A parallel loop, and those of its kind that it holds with nothing beside them. They become one axis.
std::vector<const Statement*> perfectNest(const Statement& loop) {
  std::vector<const Statement*> nest{&loop};
  while (nest.back()->body.size() == 1 && isLoopOf(nest.back()->body[0], loop.node.axisKind())) {
    const Statement& inner = nest.back()->body[0];
    if (std::ranges::any_of(nest, [&](const Statement* outer) { return inner.node.dependsOn(outer->node); }))
      break;
    nest.push_back(&inner);
  }
  return nest;
}

/// What has to be known about the whole record before its first statement is built.
class Lookahead {
 public:
  /// `first` is where the record's nodes start.
  Lookahead(const Graph& graph, Statements statements, NodeId first) {
    visit(statements, false);
    for (NodeId id = graph.size(); id-- > first;) {
      for (const Node source : graph[id].sources()) noteUse(source, lastUse(graph[id]));
    }
  }

  /// Of the longest threads loop, or 0 if there is none.
  [[nodiscard]] int64_t threads() const { return threads_; }
  [[nodiscard]] bool isUsed(const Statement& load) const { return lastUse(load.node) != 0; }

  /// Whether something uses the value after a store to the same memory, as a swap does.
  [[nodiscard]] bool outlivesStore(const Statement& load) const {
    const auto [first, last] = stores_.equal_range(load.memory);
    return std::any_of(first, last, [&](const auto& store) {
      return store.second > load.position && store.second < lastUse(load.node);
    });
  }

 private:
  void visit(Statements statements, bool inThreads) {
    for (const Statement& statement : statements) {
      if (statement.node.is(Op::Load)) continue;
      for (const Node used : {statement.node, statement.fill, statement.gate}) {
        if (used) noteUse(used, statement.position);
      }
      if (statement.node.is(Op::Store)) stores_.emplace(statement.node[0], statement.position);
      const bool isThreads = isLoopOf(statement, AxisKind::Block);
      if (isThreads && !inThreads) noteThreads(statement);
      visit(statement.body, inThreads || isThreads);
    }
  }

  void noteUse(Node node, size_t position) { lastUse_[node] = std::max(lastUse(node), position); }
  [[nodiscard]] size_t lastUse(Node node) const { return lastUse_.contains(node) ? lastUse_.at(node) : 0; }

  void noteThreads(const Statement& loop) {
    Extents extents;
    for (const Statement* part : perfectNest(loop))
      extents.emplace_back(part->node[0].asInteger().value_or(1));
    threads_ = std::max(threads_, product(extents).constant());
  }

  std::unordered_map<Node, size_t> lastUse_;
  std::unordered_multimap<Node, size_t> stores_;
  int64_t threads_ = 0;
};

class Builder {
 public:
  Builder(Graph& graph, const Record& record)
      : graph_(graph), record_(record), ahead_(graph, record.statements, record.first), effects_(graph) {}

  Node kernel(std::string_view name) {
    build(record_.statements, true);
    return effects_.kernel(name);
  }

 private:
  /// `endsGroup` says that the workgroup does nothing after these statements.
  void build(Statements statements, bool endsGroup) {
    for (const Statement& statement : statements) {
      const Node node = statement.node;
      if (node.is(Op::Range)) {
        buildLoop(statement, endsGroup && &statement == &statements.back());
      } else if (node.is(Op::Load)) {
        if (ahead_.isUsed(statement)) buildLoad(statement);
      } else if (node.is(Op::Store)) {
        replace(node, effects_.store(real(node[0]), real(node[1]), real(node[2]), real(node[3])));
        if (needsBarrier(node[0])) effects_.barrier();
      } else {
        buildMemory(statement);
      }
    }
  }

  /// Outside the threads loops all threads load, and one stores. None may run ahead of such an access.
  [[nodiscard]] bool needsBarrier(Node memory) const { return isAmongThreads() && !memory.is(Op::DefineReg); }
  [[nodiscard]] bool isAmongThreads() const { return ahead_.threads() > 0 && !inThreads_; }

  void buildLoad(const Statement& load) {
    Node value = effects_.load(real(load.memory), real(load.node[1]), real(load.node[2]));
    replace(load.node, value);
    if (!needsBarrier(load.memory) && !ahead_.outlivesStore(load)) return;
    // Only an effect has a place in the order, so a store to a register is what makes the load happen now.
    const Node held = effects_.define(Op::DefineReg, value.dtype(), graph_.tuple({}), "held.reg");
    effects_.store(held, graph_.index(0), value);
    if (needsBarrier(load.memory)) effects_.barrier();
    replace(load.node, effects_.load(held, graph_.index(0)));
  }

  void buildMemory(const Statement& definition) {
    const Node node = definition.node;
    const Op op = node.is(Op::DefineLocal) && isAmongThreads() ? Op::DefineShared : node.op();
    hasShared_ = hasShared_ || op == Op::DefineShared;
    const std::string name = nameOf(node);
    const char* place = op == Op::DefineShared ? ".shared" : ".local";
    replace(node, effects_.define(op, node.dtype(), node[0], name + (op == Op::DefineReg ? ".reg" : place)));
    if (definition.fill) fill(real(node), real(definition.fill), name);
  }

  void fill(Node memory, Node value, const std::string& name) {
    const int64_t count = elementCount(memory.shape()).constant();
    if (count == 0) return;
    const int64_t threads = isAmongThreads() ? std::min(ahead_.threads(), count) : 1;
    Affine thread = 0;
    if (threads > 1) thread = effects_.openLoop(name + ".thread", graph_.index(threads), AxisKind::Block);
    const Affine rounds = count % threads == 0 ? count / threads : ceilDivide(count - thread, threads);
    const Node round = effects_.openLoop(name + ".fill", rounds.node(graph_), AxisKind::Loop);
    effects_.store(memory, (Affine(round) * threads + thread).node(graph_), value);
    effects_.closeLoop();
    if (threads > 1) effects_.closeLoop();
    if (isAmongThreads()) effects_.barrier();
  }

  /// A kernel has one grid axis, and a thread no threads of its own. Further ones are plain loops.
  void buildLoop(const Statement& loop, bool endsGroup) {
    if (isLoopOf(loop, AxisKind::Grid) && !std::exchange(hasGrid_, true)) {
      buildParallel(loop, endsGroup);
    } else if (isLoopOf(loop, AxisKind::Block) && !std::exchange(inThreads_, true)) {
      buildParallel(loop, false);
      inThreads_ = false;
      // A workgroup may go on to the grid's next iteration, and use its shared memory again.
      if (!endsGroup || hasShared_) effects_.barrier();
    } else {
      Node extent = real(loop.node[0]);
      if (!loop.gate.is(Op::Const) || loop.gate.integer() == 0)
        extent = where(real(loop.gate), extent, graph_.index(0));
      replace(loop.node, effects_.openLoop(nameOf(loop.node), extent, AxisKind::Loop));
      build(loop.body, false);
      effects_.closeLoop();
    }
  }

  void buildParallel(const Statement& loop, bool endsGroup) {
    const std::vector<const Statement*> nest = perfectNest(loop);
    Extents extents;
    std::string name;
    for (const Statement* part : nest) {
      extents.push_back(larger(real(part->node[0]), 0));
      name += (name.empty() ? "" : "_") + nameOf(part->node);
    }
    Affine rest = effects_.openLoop(name, product(extents).node(graph_), loop.node.axisKind());
    for (size_t i = nest.size(); --i > 0;) {
      replace(nest[i]->node, remainder(rest, extents[i]).node(graph_));
      rest = floorDivide(rest, extents[i]);
    }
    replace(loop.node, rest.node(graph_));
    build(nest.back()->body, endsGroup);
    effects_.closeLoop();
  }

  [[nodiscard]] std::string nameOf(Node node) const {
    const auto found = record_.names.find(node);
    return found == record_.names.end() ? "array" : found->second;
  }

  void replace(Node standIn, Node node) {
    real_[standIn] = node;
    if (!node.is(Op::Const)) graph_.origins().addParent(node.id(), standIn.id());
  }

  /// An expression without its stand-ins, all of which are inside a loop.
  Node real(Node root) {
    const auto known = [&](Node node) { return real_.contains(node) ? real_.at(node) : node; };
    const auto isNew = [&](Node node) { return !real_.contains(node) && !node.openRanges().empty(); };
    for (const Node node : topologicalOrder(root, isNew)) {
      const std::vector<Node> sources(std::from_range, node.sources() | std::views::transform(known));
      const Node copy = graph_.copy(node, sources);
      real_[node] = copy;
    }
    return known(root);
  }

  Graph& graph_;
  const Record& record_;
  Lookahead ahead_;
  Effects effects_;
  Replacements real_;
  bool hasGrid_ = false;
  bool inThreads_ = false;
  bool hasShared_ = false;
};

}  // namespace

Node buildKernel(Graph& graph, const Record& record, std::string_view name) {
  return Builder(graph, record).kernel(name);
}

}  // namespace ks::frontend
