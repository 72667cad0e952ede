#include "frontend/loops/recorder.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "frontend/loops/effects.h"
#include "frontend/loops/element.h"
#include "ir/build.h"

namespace ks::frontend {

Recorder::Recorder(Graph& graph) : graph_(&graph), start_(graph.size()), gate_(graph.boolean(true)) {}

Recorder::~Recorder() {
  for (const Tensor& array : written_) array.moveTo({});
}

std::string Recorder::uniqueName(std::string_view name) const {
  return fmt::format("{}'{}", name, graph_->size());
}

bool Recorder::isInside(AxisKind kind) const {
  return std::ranges::any_of(open_ | std::views::drop(1),
                             [&](const Statement& loop) { return loop.node.axisKind() == kind; });
}

void Recorder::add(Statement statement) {
  if (statement.position == 0) statement.position = ++position_;
  open_.back().body.push_back(std::move(statement));
}

Node Recorder::enterLoop(std::string_view name, const LoopAxis& axis) {
  if (axis.kind == AxisKind::Grid && (isInside(AxisKind::Loop) || isInside(AxisKind::Block))) {
    refuse("`ks.grid` cannot be inside `ks.loop` or `ks.threads`",
           "to launch a grid several times, put it in `for step in range(count)`");
  }
  const Node counter = graph_->range(uniqueName(name), axis.count.node(*graph_), axis.kind);
  names_.emplace(counter, name);
  open_.push_back({.node = counter, .position = ++position_, .gate = gate_});
  // Such a loop gets no iterations where the gate is closed. The others keep their shape.
  if (axis.kind == AxisKind::Loop) gate_ = graph_->boolean(true);
  return counter;
}

void Recorder::leaveLoop() {
  Statement loop = std::move(open_.back());
  open_.pop_back();
  gate_ = loop.gate;
  add(std::move(loop));
}

Node Recorder::standIn(Op op, DType dtype, Node shape) {
  std::vector<Node> sources{shape};
  for (const Statement& loop : open_ | std::views::drop(1)) sources.push_back(loop.node);
  return graph_->make(op, dtype, sources, {.name = uniqueName("")});
}

Node Recorder::load(Node memory, Node offset, Node gate) {
  const Node unique = standIn(Op::DefineReg, memory.dtype(), memory.shape());
  const Node value = graph_->make(Op::Load, memory.dtype(), {unique, offset, gate});
  add({.node = value, .memory = memory});
  return value;
}

void Recorder::store(Node memory, Node offset, Node value, Node gate) {
  add({.node = graph_->make(Op::Store, kVoid, {memory, offset, asScalar(value), gate})});
}

Node Recorder::newRegister(std::string_view name, Node initial) {
  const Node held = standIn(Op::DefineReg, initial.dtype(), graph_->tuple({}));
  names_.emplace(held, name);
  add({.node = held});
  store(held, graph_->index(0), initial, graph_->boolean(true));
  return held;
}

Node Recorder::get(Node held) { return load(held, graph_->index(0), graph_->boolean(true)); }

void Recorder::set(Node held, Node value) { store(held, graph_->index(0), value, gate_); }

void Recorder::adopt(const Tensor& array, bool isShared) {
  const Node node = array.declared();
  if (isShared && isInside(AxisKind::Block)) {
    refuse("`ks.shared` cannot be inside `ks.threads`",
           "move it above that loop; `np.zeros` here gives each thread an array of its own");
  }
  const bool isUniform = node.is(Op::Expand) && !node[0].shape();
  if (!isUniform || !isMadeHere(array) || array.memory()) return;
  const Affine count = elementCount(node.shape());
  if (!std::ranges::all_of(extentsOf(node), &Affine::isConstant) ||
      count.constant() > kMostLocalBytes / node.dtype().bytes()) {
    refuse(fmt::format("an array made inside a loop needs a constant shape and at most {} KiB",
                       kMostLocalBytes >> 10),
           "make it before the outermost loop");
  }
  array.moveTo(standIn(isShared ? Op::DefineShared : Op::DefineLocal, node.dtype(), node.shape()));
  add({.node = array.memory(), .fill = node[0]});
}

void Recorder::suggestName(const Tensor& array, std::string_view name) {
  if (array.memory()) names_.emplace(array.memory(), name);
}

Node Recorder::read(const Tensor& array, const Values& indices) {
  const Node shape = asTensor(array.declared()).shape();
  const Element element(shape, indices, gate_);
  if (const Node memory = array.memory())
    return load(memory, flatOffset(shape, element.indices).node(*graph_), narrowed(gate_, element.inside));
  if (indices.empty()) return asScalar(array.node());
  const Node value = indexInto(array.node(), element.indices);
  return element.inside.asInteger() == 1
             ? value
             : where(narrowed(gate_, element.inside), value, constantLike(value, 0));
}

void Recorder::write(const Tensor& array, const Values& indices, Node value, std::string_view name) {
  if (!array.memory()) {
    if (isMadeHere(array)) {
      refuseUnsupported("writing to an array that was computed inside a loop",
                        "make it with `np.zeros`, `np.full` or `ks.shared`, or before the outermost loop");
    }
    // Tensor expressions may still read the old elements, and an input is never written.
    array.moveTo(copyToBuffer(asTensor(array.node()), name));
    written_.push_back(array);
  }
  const Node memory = array.memory();
  const Element element(memory.shape(), indices, gate_);
  const Node offset = flatOffset(memory.shape(), element.indices).node(*graph_);
  checkForRace(memory, offset, name);
  store(memory, offset, value, narrowed(gate_, element.inside));
}

/// Finds only the plainest kind: neither the element nor the way to the store depends on a parallel loop.
void Recorder::checkForRace(Node memory, Node offset, std::string_view name) const {
  std::vector<Node> deciding{memory, offset, gate_};
  for (const Statement& loop : open_ | std::views::drop(1) | std::views::reverse) {
    const Node counter = loop.node;
    const bool decides = std::ranges::any_of(deciding, [&](Node node) { return node.dependsOn(counter); });
    if (isParallel(counter.axisKind()) && counter.bounds().hi > 0 && !decides) {
      const std::string& variable = names_.at(counter);
      refuse(fmt::format("every iteration of `{}` would write this element of `{}` at once", variable, name),
             fmt::format("index it with `{0}`, write under `if {0} == 0:`, or use `ks.loop`", variable));
    }
    deciding.insert(deciding.end(), {counter[0], loop.gate});
  }
}

Node Recorder::publish(std::string_view name, Node value) {
  const Node buffer = newBuffer(value.dtype(), graph_->tuple({}), name);
  store(buffer, graph_->index(0), value, gate_);
  return buffer;
}

Node Recorder::finish(std::string_view name) {
  const Node kernel = buildKernel(*graph_, {std::move(open_[0].body), std::move(names_), start_}, name);
  for (const Tensor& array : written_) array.overwrite(after(array.memory(), kernel));
  return kernel;
}

}  // namespace ks::frontend
