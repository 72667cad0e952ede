#include "frontend/loops/effects.h"

#include <fmt/format.h>

#include "frontend/tensors.h"
#include "ir/build.h"

namespace ks::frontend {

Node Effects::openLoop(std::string_view name, Node extent, AxisKind kind) {
  return loops_.emplace_back(graph_->range(graph_->freshName(name), extent, kind));
}

void Effects::closeLoop() {
  if (last_ && last_.dependsOn(loops_.back())) last_ = graph_->make(Op::End, kVoid, {last_, loops_.back()});
  loops_.pop_back();
}

Node Effects::define(Op op, DType dtype, Node shape, std::string_view name) {
  return graph_->make(op, dtype, joined({shape}, loops_), {.name = graph_->freshName(name)});
}

Node Effects::access(Op op, DType dtype, std::vector<Node> sources, Node gate) {
  Node& memory = sources[0];
  const std::vector<Node> ordered = last_ ? joined({memory, last_}, loops_) : joined({memory}, loops_);
  if (ordered.size() > 1) memory = graph_->make(Op::After, memory.dtype(), ordered);
  if (gate && gate.asInteger() != 1) sources.push_back(gate);
  return graph_->make(op, dtype, sources);
}

Node Effects::load(Node memory, Node offset, Node gate) {
  return access(Op::Load, memory.dtype(), {memory, offset}, gate);
}

Node Effects::store(Node memory, Node offset, Node value, Node gate) {
  return last_ = access(Op::Store, kVoid, {memory, offset, value}, gate);
}

void Effects::barrier() {
  if (last_ && !last_.is(Op::Barrier)) last_ = graph_->make(Op::Barrier, kVoid, {last_});
}

Node Effects::kernel(std::string_view name) const {
  const Node effect = last_ ? last_ : graph_->make(Op::Group, kVoid, {});
  return graph_->make(Op::Kernel, kVoid, {effect}, {.name = graph_->freshName(name)});
}

Node newBuffer(DType dtype, Node shape, std::string_view name) {
  // The dot keeps it apart from every input, also from those that the REPL declares later.
  Graph& graph = shape.graph();
  return graph.make(Op::Buffer, dtype, {shape}, {.name = graph.freshName(fmt::format("{}.buffer", name))});
}

Node copyToBuffer(Node tensor, std::string_view name) {
  constexpr int64_t kThreads = 256;
  Graph& graph = tensor.graph();
  const Node buffer = newBuffer(tensor.dtype(), tensor.shape(), name);
  const Affine count = elementCount(tensor.shape());
  const int64_t threads = std::clamp<int64_t>(count.bounds().hi, 1, kThreads);
  const Node groups = larger(ceilDivide(count, threads), 1).node(graph);

  Effects effects(graph);
  const Node group = effects.openLoop(fmt::format("{}.group", name), groups, AxisKind::Grid);
  const Node thread = effects.openLoop(fmt::format("{}.thread", name), graph.index(threads), AxisKind::Block);
  const Node offset = (Affine(group) * threads + thread).node(graph);
  effects.store(buffer, offset, indexInto(ravel(tensor), {&offset, 1}),
                apply(Op::Lt, {offset, count.node(graph)}));
  effects.closeLoop();
  effects.closeLoop();
  return after(buffer, effects.kernel(fmt::format("{}.copy", name)));
}

Node after(Node memory, Node effect) {
  return memory.graph().make(Op::After, memory.dtype(), {memory, effect});
}

}  // namespace ks::frontend
