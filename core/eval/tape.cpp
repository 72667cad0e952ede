#include "eval/tape.h"

#include <algorithm>
#include <cstring>

#include "ir/build.h"
#include "ir/diagnostic.h"

namespace ks::eval {
namespace {

using namespace instruction;

/// The values that a reduce combines.
Nodes valuesOf(Node reduce) {
  return reduce[0].is(Op::Tuple) ? reduce[0].sources() : reduce.sources().first(1);
}

class Compiler {
 public:
  Compiler(const Placement& placement, const Sizes& sizes, bool wide)
      : placement_(placement), sizes_(sizes), wide_(wide) {}

  Tape run() && {
    for (const Node node : placement_.nodes()) {
      for (const Node source : node.sources()) ++readers_[source];
    }
    frames_.push_back({.pending = placement_.body({})});
    while (frames_.size() > 1 || !frames_[0].pending.empty()) advance();
    return std::move(tape_);
  }

 private:
  /// A loop that is being compiled. The frames are the stack that recursion would have used.
  struct Frame {
    Nodes pending;
    Node closer;
    size_t position = 0;  ///< Of its range among the closer's.
    size_t enter = 0;     ///< Of its `Enter` on the tape.
  };

  void advance() {
    Frame& frame = frames_.back();
    if (frame.pending.empty()) {
      descend(frame.closer, frame.position + 1);
    } else {
      const Node node = frame.pending.front();
      frame.pending = frame.pending.subspan(1);
      compile(node);
    }
    // Not within a loop, whose next iteration may read the tensor again.
    if (frames_.size() > 1) return;
    for (const Slot slot : unread_) emit(Release{slot});
    unread_.clear();
  }

  void compile(Node node) {
    if (node.is(Op::Stage) || node.is(Op::Reduce) || node.is(Op::End)) {
      beginCloser(node);
      descend(node, 0);
      return;
    }
    if (isMemory(node)) {
      places_[node] = memory(node);
    } else if (node.shape()) {
      places_[node] = tensorOp(node);
    } else {
      places_[node] = value(node);
    }
    for (const Node source : node.sources()) {
      const bool held = node.is(Op::Sink) || !source.shape() || isMemory(source);
      if (!held && --readers_[source] == 0) unread_.push_back(at(source));
    }
  }

  // Loops.

  void beginCloser(Node closer) {
    if (closer.is(Op::Stage)) places_[closer] = allocateTensor(closer);
    if (!closer.is(Op::Reduce)) return;
    for (const Node item : valuesOf(closer)) {
      const Combiner combiner = reduceCombiner(closer.combiner(), typeOf(item));
      const int lanes = item.dtype().lanes;
      const Register identity = constant(combiner.identity, combiner.accumulator);
      totals_[closer].push_back(compute(splatFunction(combiner.accumulator), {identity}, lanes));
    }
  }

  void enterLoop(Node closer, size_t position) {
    const Node range = closer.loops()[position];
    const Register extent = asIndex(range[0]);
    tape_.counters[range] = places_[range] = reserve(1);
    frames_.push_back({placement_.body(range), closer, position, tape_.instructions.size()});
    emit(Enter{at(range), extent, 0});
    for (const Node scan : placement_.scans(range)) {
      cursors_[scan] = compute(splatFunction(Scalar::Index), {constant(0, Scalar::Index)}, 1);
    }
  }

  /// Goes on into the closer's next loop. Within the last, does the closer's own work and leaves them all.
  void descend(Node closer, size_t position) {
    if (position < closer.loops().size()) {
      enterLoop(closer, position);
      return;
    }
    if (closer.is(Op::Stage)) {
      emit(Put{closer, at(closer), at(closer[0]), at(closer[3]), all(closer[2].sources())});
    }
    if (closer.is(Op::Reduce)) accumulate(closer);
    while (frames_.back().closer == closer) leaveLoop();
    if (closer.is(Op::Reduce)) roundTotals(closer);
  }

  void leaveLoop() {
    const size_t start = frames_.back().enter;
    auto& enter = std::get<Enter>(tape_.instructions[start]);
    enter.exit = tape_.instructions.size() + 1;
    emit(Repeat{enter.counter, enter.extent, start + 1});
    frames_.pop_back();
  }

  void accumulate(Node reduce) {
    const Nodes items = valuesOf(reduce);
    const Function combine = reduceCombiner(reduce.combiner(), typeOf(items[0])).lanewise;
    for (size_t i = 0; i < items.size(); ++i) {
      emit(Compute{combine, totals_[reduce][i], {at(items[i])}, items[i].dtype().lanes});
    }
  }

  void roundTotals(Node reduce) {
    const Node item = valuesOf(reduce)[0];
    const Function round =
        castFunction(reduceCombiner(reduce.combiner(), typeOf(item)).accumulator, typeOf(item));
    for (Register& total : totals_[reduce]) total = compute(round, {total}, item.dtype().lanes);
    places_[reduce] = totals_[reduce][0];
  }

  Register scan(Node node) {
    const Combiner combiner = scanCombiner(node.combiner(), typeOf(node));
    const uint16_t lanes = node.dtype().lanes;
    const Register out = reserve(lanes);
    emit(Scan{tape_.scans++, cursors_.at(node), at(node[1]), at(node[0]), out,
              constant(combiner.identity, typeOf(node), lanes), combiner.lanewise, lanes, width(node)});
    return out;
  }

  // Tensors and memory.

  Slot allocateTensor(Node node) {
    const auto slot = static_cast<Slot>(tape_.slots++);
    emit(Allocate{slot, typeOf(node), all(node.shape().sources())});
    return slot;
  }

  Slot memory(Node node) {
    if (node.is(Op::After)) return at(node[0]);
    return node.is(Op::Param) ? tensorOp(node) : allocateTensor(node);
  }

  Slot tensorOp(Node node) {
    const auto slot = static_cast<Slot>(tape_.slots++);
    MakeTensor make{node, slot, typeOf(node)};
    for (const Node source : node.sources()) {
      if (source.is(Op::Tuple)) {
        make.lists.push_back(all(source.sources()));
      } else {
        make.operands.push_back({source, typeOf(source), at(source)});
      }
    }
    emit(std::move(make));
    return slot;
  }

  Register access(Node node) {
    const bool stores = isWrite(node.op());
    const Node moved = stores ? node[2] : node;
    const Node gate = gateOf(node);
    const uint16_t lanes = moved.dtype().lanes;
    const Register place = stores ? at(moved) : reserve(lanes);
    emit(Access{node, at(node[0]), place, asIndex(node[1]), gate ? at(gate) : constant(1, Scalar::Bool),
                lanes, width(moved), stores, node[1].dtype().isVector(), gate && gate.dtype().isVector()});
    return place;
  }

  // Scalars and vectors.

  /// Effects and tuples have no register, and what this returns for them is never read.
  Register value(Node node) {
    const int lanes = node.dtype().lanes;
    switch (node.op()) {
      case Op::Const:
        return constant(convert(cellOf(node), node.dtype().scalar, typeOf(node)), typeOf(node), lanes);
      case Op::DefineVar: return constant(sizes_.at(std::string(node.name())), Scalar::Index);
      case Op::Pick:
        return node[0].is(Op::Tuple) ? at(node[0][node.integer()]) : totals_[node[0]][node.integer()];
      case Op::Index: return read(node);
      case Op::Scan: return scan(node);
      case Op::Load:
      case Op::Store:
      case Op::CopyAsync: return access(node);
      case Op::Sink: tape_.outputs = all(node.sources()); return 0;
      case Op::Tuple:
      case Op::Group:
      case Op::Wait:
      case Op::Barrier:
      case Op::Kernel: return 0;
      case Op::Splat: return compute(splatFunction(typeOf(node)), {at(node[0])}, lanes);
      case Op::Ramp: return ramp(node);
      case Op::Vectorize: return vectorize(node);
      case Op::Gep: return at(node[0]) + node.integer() * width(node);
      case Op::Horizontal: return horizontal(node);
      default: return elementwise(node);
    }
  }

  Register elementwise(Node node) {
    std::array<Register, 3> sources{};
    for (size_t i = 0; i < node.size(); ++i) sources[i] = at(node[i]);
    return compute(functionOf(node.op(), typeOf(node.sources().back()), typeOf(node)), sources,
                   node.dtype().lanes);
  }

  Register read(Node node) {
    const Register out = reserve(1);
    emit(Read{at(node[0]), out, all(node.sources().subspan(1))});
    return out;
  }

  Register ramp(Node node) {
    const Scalar type = typeOf(node);
    const int lanes = node.dtype().lanes;
    const Register positions = reserve(lanes);
    for (int i = 0; i < lanes; ++i) preset(positions + i * width(node), i, type);
    const Register strides = compute(splatFunction(type), {at(node[1])}, lanes);
    const Register steps = compute(functionOf(Op::Mul, type, type), {positions, strides}, lanes);
    const Register bases = compute(splatFunction(type), {at(node[0])}, lanes);
    return compute(functionOf(Op::Add, type, type), {bases, steps}, lanes);
  }

  Register vectorize(Node node) {
    const Register out = reserve(node.dtype().lanes);
    const Function copy = castFunction(typeOf(node), typeOf(node));
    for (uint32_t i = 0; i < node.size(); ++i) emit(Compute{copy, out + i * width(node), {at(node[i])}, 1});
    return out;
  }

  Register horizontal(Node node) {
    const Scalar type = typeOf(node);
    uint32_t lanes = node[0].dtype().lanes;
    const Register out = compute(castFunction(type, type), {at(node[0])}, static_cast<int>(lanes));
    while (lanes > 1) {
      const uint32_t upper = lanes / 2;  // Of an odd number, the middle lane waits for the next round.
      lanes -= upper;
      emit(Compute{scanCombiner(node.combiner(), type).lanewise, out, {out + lanes * width(node)}, upper});
    }
    return out;
  }

  Register asIndex(Node node) {
    if (node.dtype().bytes() == sizeof(int64_t)) return at(node);
    return compute(castFunction(typeOf(node), Scalar::Index), {at(node)}, node.dtype().lanes);
  }

  // The tape.

  void emit(Instruction instruction) { tape_.instructions.push_back(std::move(instruction)); }

  /// Room for this many lanes of any type.
  Register reserve(int lanes) {
    const size_t start = tape_.registers.size();
    tape_.registers.resize(start + lanes * sizeof(Cell));
    return static_cast<Register>(start);
  }

  void preset(Register place, Cell number, Scalar type) {
    std::memcpy(&tape_.registers[place], &number, widthOf(type));
  }

  Register constant(Cell number, Scalar type, int lanes = 1) {
    const Register out = reserve(lanes);
    for (int i = 0; i < lanes; ++i) preset(out + i * widthOf(type), number, type);
    return out;
  }

  Register compute(Function function, std::array<Register, 3> sources, int lanes) {
    const Register out = reserve(lanes);
    emit(Compute{function, out, sources, static_cast<uint32_t>(lanes)});
    return out;
  }

  [[nodiscard]] uint32_t at(Node node) const { return places_.get(node); }

  [[nodiscard]] Registers all(Nodes nodes) const {
    Registers places;
    for (const Node node : nodes) places.push_back(at(node));
    return places;
  }

  [[nodiscard]] Scalar typeOf(Node node) const {
    const Scalar type = node.dtype().scalar;
    return wide_ && type == Scalar::F32 ? Scalar::F64 : type;
  }

  [[nodiscard]] uint8_t width(Node node) const { return static_cast<uint8_t>(widthOf(typeOf(node))); }

  const Placement& placement_;
  const Sizes& sizes_;
  bool wide_;
  Tape tape_;
  std::vector<Frame> frames_;
  NodeMap<uint32_t> places_;   ///< A register or a slot.
  NodeMap<uint32_t> readers_;  ///< Of a tensor, those that are not yet on the tape.
  std::vector<Slot> unread_;
  std::unordered_map<Node, Registers> totals_;
  std::unordered_map<Node, Register> cursors_;
};

}  // namespace

Tape compileTape(const Placement& placement, const Sizes& sizes, bool wide) {
  return Compiler(placement, sizes, wide).run();
}

}  // namespace ks::eval
