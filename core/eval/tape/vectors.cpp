#include "eval/tape/vectors.h"

#include <cstring>

#include "ir/diagnostic.h"

namespace ks::eval {
namespace {

using namespace instruction;

Value ramp(Assembler& code, Value base, Value stride, int lanes) {
  const Value positions = code.reserve(base.type, lanes);
  for (int64_t i = 0; i < lanes; ++i)
    std::memcpy(&code.tape.registers[positions.part(i).place], &i, positions.width());
  const Value steps = code.apply(Op::Mul, {positions, code.splat(stride, lanes)});
  return code.apply(Op::Add, {code.splat(base, lanes), steps});
}

Value concatenate(Assembler& code, Node node) {
  const Value out = code.reserveFor(node);
  for (int filled = 0; const Node part : node.sources()) {
    code.copy(out.part(filled), code.of(part));
    filled += part.dtype().lanes;
  }
  return out;
}

Value horizontal(Assembler& code, Op combiner, Value vector) {
  const Value out = code.copyOf(vector);
  for (int lanes = vector.lanes; lanes > 1;) {
    const int upper = lanes / 2;  // Of an odd number, the middle lane waits for the next round.
    lanes -= upper;
    code.copy(out, code.apply(combiner, {out.part(0, upper), out.part(lanes, upper)}));
  }
  return out.part(0);
}

Value readLane(Assembler& code, Value vector, Value lane) {
  const Value out = code.reserve(vector.type);
  code.emit(MoveLane{vector.place, lane.place, out.place, vector.lanes, vector.width(), false});
  return out;
}

Value insert(Assembler& code, Node node) {
  const Value out = code.copyOf(code.of(node[0]));
  writeLane(code, out, code.asIndex(node[1]), code.of(node[2]));
  return out;
}

Value shuffle(Assembler& code, Node node) {
  const Value out = code.reserveFor(node);
  code.emit(Shuffle{node, code.of(node[2]).place, code.of(node[0]).place, code.asIndex(node[1]).place,
                    out.place, size_t{out.lanes} * out.width()});
  return out;
}

}  // namespace

Value compileVectorOp(Assembler& code, Node node) {
  const Value x = code.of(node[0]);
  switch (node.op()) {
    case Op::Splat: return code.splat(x, node.dtype().lanes);
    case Op::Ramp: return ramp(code, x, code.of(node[1]), node.dtype().lanes);
    case Op::Vectorize:
    case Op::Cat: return concatenate(code, node);
    case Op::Gep: return x.part(static_cast<int>(node.integer()));
    case Op::Extract:
    case Op::Unroll: return readLane(code, x, code.asIndex(node[1]));
    case Op::Insert: return insert(code, node);
    case Op::Horizontal: return horizontal(code, node.combiner(), x);
    case Op::Shuffle: return shuffle(code, node);
    default: throw InternalError("the interpreter knows every vector op");
  }
}

void writeLane(Assembler& code, Value vector, Value lane, Value x) {
  code.emit(MoveLane{vector.place, lane.place, x.place, vector.lanes, vector.width(), true});
}

}  // namespace ks::eval
