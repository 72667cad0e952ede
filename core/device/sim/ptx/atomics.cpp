#include "device/sim/ptx/atomics.h"

#include "device/sim/ptx/formats.h"

namespace ks::sim {
namespace {

enum class Combiner : uint8_t { Add, Min, Max, Increment, Decrement, And, Or, Xor, Exchange, CompareAndSwap };

Bits floatSum(Type type, Bits a, Bits b, Space space) {
  const bool flushes = type == kF32 && space == Space::Global;
  const auto element = [&](int shift) {
    const double sum =
        readFloat(a >> shift, type.format, flushes) + readFloat(b >> shift, type.format, flushes);
    return writeFloat(sum, type.format, {.flushes = flushes}) << shift;
  };
  return element(0) | (type.isPair ? element(16) : 0);
}

}  // namespace

std::optional<uint32_t> takeCombiner(Opcode& opcode) {
  constexpr auto kKinds =
      std::to_array<std::string_view>({"suf", "su", "su", "u", "u", "b", "b", "b", "b", "b"});
  const auto chosen = opcode.choose({"add", "min", "max", "inc", "dec", "and", "or", "xor", "exch", "cas"});
  return chosen && opcode.hasTypes(kKinds[*chosen]) && opcode.types().front().bits > 8 ? chosen
                                                                                       : std::nullopt;
}

Bits combine(const Instruction& instruction, Bits old, Bits b, Bits c, Space space) {
  const Type type = instruction.type;
  old = type.extend(old);
  b = type.extend(b);
  const bool isLess =
      type.kind == Type::Signed ? static_cast<int64_t>(old) < static_cast<int64_t>(b) : old < b;
  switch (static_cast<Combiner>(instruction.variant)) {
    case Combiner::Add: return type.kind == Type::Float ? floatSum(type, old, b, space) : old + b;
    case Combiner::Min: return isLess ? old : b;
    case Combiner::Max: return isLess ? b : old;
    case Combiner::Increment: return isLess ? old + 1 : 0;
    case Combiner::Decrement: return old == 0 || old > b ? b : old - 1;
    case Combiner::And: return old & b;
    case Combiner::Or: return old | b;
    case Combiner::Xor: return old ^ b;
    case Combiner::Exchange: return b;
    case Combiner::CompareAndSwap: break;
  }
  return old == b ? c : old;
}

std::optional<Form> decodeAtomics(Opcode opcode) {
  const bool returnsOld = opcode.name() == "atom";
  if (!returnsOld && opcode.name() != "red") return std::nullopt;
  Instruction instruction = opcode.instruction(Instruction::Kind::Atomic);
  const Space space = instruction.address.space = opcode.takeSpace();
  const std::optional<uint32_t> combiner = takeCombiner(opcode);
  opcode.choose({"relaxed", "acquire", "release", "acq_rel"});
  opcode.choose({"cta", "cluster", "gpu", "sys"});
  opcode.accept("noftz");
  const bool isKnownSpace = space == Space::Generic || space == Space::Shared || space == Space::Global;
  if (!combiner || !opcode.done() || !isKnownSpace) return std::nullopt;
  instruction.variant = *combiner;
  instruction.isStrong = true;
  instruction.mayPoll = returnsOld;
  const auto operation = static_cast<Combiner>(*combiner);
  if (returnsOld) return Form{instruction, operation == Combiner::CompareAndSwap ? "t=att" : "t=at"};
  return operation < Combiner::Exchange ? std::optional(Form{instruction, "_=at"}) : std::nullopt;
}

}  // namespace ks::sim
