// `setp`, `set` and `testp`.
#include <algorithm>

#include "device/sim/ptx/formats.h"
#include "device/sim/ptx/opcode.h"

namespace ks::sim {
namespace {

/// Two values stand in one of these orders. A relation is the set of those in which it holds.
enum Order : uint8_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

struct Relation {
  std::string_view name;
  std::string_view kinds;
  int orders;
};

// With a NaN the plain comparisons are false, even `ne`, and those that end in u are true.
constexpr auto kRelations = std::to_array<Relation>({
    {"eq", "bsuf", Equal},
    {"ne", "bsuf", Less | Greater},
    {"lt", "suf", Less},
    {"le", "suf", Less | Equal},
    {"gt", "suf", Greater},
    {"ge", "suf", Greater | Equal},
    {"lo", "u", Less},
    {"ls", "u", Less | Equal},
    {"hi", "u", Greater},
    {"hs", "u", Greater | Equal},
    {"equ", "f", Unordered | Equal},
    {"neu", "f", Unordered | Less | Greater},
    {"ltu", "f", Unordered | Less},
    {"leu", "f", Unordered | Less | Equal},
    {"gtu", "f", Unordered | Greater},
    {"geu", "f", Unordered | Greater | Equal},
    {"nan", "f", Unordered},
    {"num", "f", Less | Equal | Greater},
});

/// An instruction's variant.
struct Test {
  uint16_t orders;
  uint16_t logic;  ///< Bit `2 * holds + c` is the result, where `c` is the predicate source.
};

constexpr std::array<uint16_t, 4> kLogic{0b1000, 0b1110, 0b0110, 0b1100};  // and, or, xor, none

template <typename T>
int orderOf(T a, T b) {
  if (a < b) return Less;
  if (a == b) return Equal;
  return a > b ? Greater : Unordered;
}

Lanes ordersOf(const Instruction& instruction, const Lanes& a, const Lanes& b) {
  const Type type = instruction.sourceType;
  Lanes orders;
  const auto compareAs = [&](auto read) {
    for (int i = 0; i < kWarpSize; ++i) orders[i] = orderOf(read(a[i]), read(b[i]));
  };
  if (type.kind == Type::Signed) {
    compareAs([&](Bits x) { return static_cast<int64_t>(type.extend(x)); });
  } else if (type.kind != Type::Float) {
    compareAs([&](Bits x) { return type.extend(x); });
  } else if (type == kF32 && !instruction.finish.flushes) {
    compareAs([](Bits x) { return asF32(x); });
  } else {
    compareAs([&](Bits x) { return readFloat(x, type.format, instruction.finish.flushes); });
  }
  return orders;
}

/// The second result is that of the opposite relation.
void compare(const Instruction& instruction, Lanes* registers, Mask active) {
  const auto test = std::bit_cast<Test>(instruction.variant);
  const auto [p, q, a, b, c, unused] = instruction.operands;
  const Bits truth = instruction.type == kF32 ? bitsOf(1.0F) : ~Bits{0};
  const Lanes orders = ordersOf(instruction, registers[a], registers[b]);
  forEachLane(active, [&](int lane) {
    const Bits row = ((orders[lane] & test.orders) != 0 ? 2 : 0) +
                     ((registers[c][lane] & 1) ^ Bits{instruction.negatesPredicate});
    registers[p][lane] = (test.logic >> row & 1) * truth;
    registers[q][lane] = test.logic >> (row ^ 2) & 1;
  });
}

/// The variant is the position of the property in `decodeProperty`. The manual counts zero as normal.
void hasProperty(const Instruction& instruction, Lanes* registers, Mask active) {
  forEachLane(active, [&](int lane) {
    const Bits bits = registers[instruction.operands[1]][lane];
    const int kind = instruction.type == kF32 ? std::fpclassify(asF32(bits)) : std::fpclassify(asF64(bits));
    const std::array properties{
        kind != FP_INFINITE && kind != FP_NAN, kind == FP_INFINITE, kind != FP_NAN, kind == FP_NAN,
        kind == FP_NORMAL || kind == FP_ZERO,  kind == FP_SUBNORMAL};
    registers[instruction.operands[0]][lane] = Bits{properties[instruction.variant]};
  });
}

std::optional<Form> decodeProperty(Opcode& opcode) {
  const auto property = opcode.choose({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  if (!property || !opcode.done() || !opcode.hasTypes("f")) return std::nullopt;
  if (opcode.types().front() != kF32 && opcode.types().front() != kF64) return std::nullopt;
  return Form{opcode.instruction(hasProperty, *property), "p=t"};
}

}  // namespace

std::optional<Form> decodeComparisons(Opcode opcode) {
  if (opcode.name() == "testp") return decodeProperty(opcode);
  const bool setsNumber = opcode.name() == "set";
  if ((!setsNumber && opcode.name() != "setp") || !opcode.hasTypes("bsuf", setsNumber ? 2 : 1)) {
    return std::nullopt;
  }
  const auto* relation = std::ranges::find_if(kRelations, [&](auto row) { return opcode.accept(row.name); });
  const std::optional<uint32_t> logic = opcode.choose({"and", "or", "xor"});
  Instruction instruction = opcode.instruction(compare);
  instruction.finish.flushes = opcode.accept("ftz");
  const Type type = instruction.sourceType;
  if (relation == kRelations.end() || !opcode.done() || type.isPair || type.bits == 8 ||
      !relation->kinds.contains("pbsuf"[type.kind])) {
    return std::nullopt;
  }
  instruction.variant =
      std::bit_cast<uint32_t>(Test{static_cast<uint16_t>(relation->orders), kLogic[logic.value_or(3)]});
  if (setsNumber) {
    if (instruction.type.bits != 32 || instruction.type.format != Format::F32) return std::nullopt;
    return Form{instruction, logic ? "t_=ssn" : "t_=ss"};
  }
  instruction.type = Type{};
  return Form{instruction, logic ? "pq=ssn" : "pq=ss"};
}

}  // namespace ks::sim
