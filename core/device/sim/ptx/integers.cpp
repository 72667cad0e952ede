// The instructions that work on integers and on plain bits.
#include <algorithm>

#include "device/sim/ptx/opcode.h"

namespace ks::sim {
namespace {

/// One lane's sources, as they lie in their registers.
struct Sources {
  Type type;
  Type secondType;  ///< Of `b` in a dot product.
  Bits a, b, c, d;

  [[nodiscard]] Bits x() const { return type.extend(a); }
  [[nodiscard]] Bits y() const { return type.extend(b); }
  [[nodiscard]] bool isSigned() const { return type.kind == Type::Signed; }
  [[nodiscard]] bool isNegative() const { return isSigned() && static_cast<int64_t>(x()) < 0; }
  [[nodiscard]] bool isLess() const {
    return isSigned() ? static_cast<int64_t>(x()) < static_cast<int64_t>(y()) : x() < y();
  }
};

/// `Function` also sees the lanes that are not active, so it must take any bits.
template <auto Function>
void lanewise(const Instruction& instruction, Lanes* registers, Mask active) {
  const auto source = [&](int position) -> const Lanes& { return registers[instruction.operands[position]]; };
  const Lanes &a = source(1), &b = source(2), &c = source(3), &d = source(4);
  Lanes results;
  for (int i = 0; i < kWarpSize; ++i) {
    results[i] = Function(Sources{instruction.type, instruction.sourceType, a[i], b[i], c[i], d[i]});
  }
  assign(registers[instruction.operands[0]], results, active);
}

constexpr Bits lowBits(Bits count) { return count < 64 ? (Bits{1} << count) - 1 : ~Bits{0}; }

/// The manual leaves a division by zero unspecified.
Bits quotient(Sources s) {
  if (s.y() == 0) return ~Bits{0};
  if (!s.isSigned()) return s.x() / s.y();
  return s.y() == ~Bits{0} ? -s.x() : static_cast<int64_t>(s.x()) / static_cast<int64_t>(s.y());
}

Bits highProduct(Sources s) {
  const auto widen = [&](Bits x) { return s.isSigned() ? __uint128_t(static_cast<int64_t>(x)) : x; };
  return static_cast<Bits>(widen(s.x()) * widen(s.y()) >> s.type.bits);
}

Bits product24(Sources s) {
  const Type narrow{s.type.kind, 24};
  return narrow.extend(s.a) * narrow.extend(s.b);
}

Bits saturate32(Bits value) { return std::clamp<int64_t>(static_cast<int64_t>(value), INT32_MIN, INT32_MAX); }

/// A count beyond the width is clamped to it.
Bits shiftLeft(Sources s) { return kU32.extend(s.b) < 64 ? s.a << kU32.extend(s.b) : 0; }
Bits shiftRight(Sources s) {
  const Bits count = kU32.extend(s.b);
  if (s.isSigned()) return static_cast<int64_t>(s.x()) >> std::min<Bits>(count, 63);
  return count < 64 ? s.x() >> count : 0;
}

/// `b` and `a` as the high and low halves of one value.
Bits joined(Sources s) { return s.b << 32 | kU32.extend(s.a); }
Bits funnelLeft(Sources s, Bits count) { return joined(s) << count >> 32; }
Bits funnelRight(Sources s, Bits count) { return joined(s) >> count; }
Bits clampedCount(Sources s) { return std::min<Bits>(kU32.extend(s.c), 32); }

Bits reversed(Sources s) {
  Bits result = 0;
  for (int bit = 0; bit < s.type.bits; ++bit) result = result << 1 | (s.a >> bit & 1);
  return result;
}

/// The highest bit that differs from the sign, or -1.
Bits highestBit(Sources s) { return std::bit_width(s.isNegative() ? ~s.x() : s.x()) - 1; }
Bits shiftToTop(Sources s) { return highestBit(s) == ~Bits{0} ? ~Bits{0} : s.type.bits - 1 - highestBit(s); }

Bits extractField(Sources s) {
  const int length = static_cast<int>(std::min<Bits>(s.c & 0xff, 64));
  s.b &= 0xff;
  return length == 0 ? 0 : Type{s.type.kind, length}.extend(shiftRight(s));
}

Bits insertField(Sources s) {
  const Bits start = s.c & 0xff;
  if (start >= 64) return s.b;
  const Bits field = lowBits(s.d & 0xff) << start;
  return (s.b & ~field) | (s.a << start & field);
}

/// Each nibble of `c` picks a byte, and with its top bit the sign of that byte.
Bits permuted(Sources s) {
  Bits result = 0;
  for (int byte = 0; byte < 4; ++byte) {
    const Bits selector = s.c >> (4 * byte);
    const Bits picked = joined(s) >> (8 * (selector & 7)) & 0xff;
    result |= ((selector & 8) != 0 ? (picked >> 7) * 0xff : picked) << (8 * byte);
  }
  return result;
}

/// Bit `4a + 2b + c` of `d` is the result for those three bits.
Bits truthTable(Sources s) {
  Bits result = 0;
  for (int row = 0; row < 8; ++row) {
    const auto matches = [row](Bits x, int bit) { return (row & bit) != 0 ? x : ~x; };
    if ((s.d >> row & 1) != 0) result |= matches(s.a, 4) & matches(s.b, 2) & matches(s.c, 1);
  }
  return result;
}

/// The `Terms` parts of `a`, times the bytes of `b` from `FirstByte` on.
template <int Terms, int FirstByte>
Bits dotProduct(Sources s) {
  const Type left{s.type.kind, 32 / Terms};
  const Type right{s.secondType.kind, 8};
  Bits sum = s.c;
  for (int i = 0; i < Terms; ++i) {
    sum += left.extend(s.a >> (i * left.bits)) * right.extend(s.b >> (8 * (FirstByte + i)));
  }
  return sum;
}

struct Row {
  std::string_view stem;
  std::string_view kinds;  ///< The first letters of the types that it takes.
  int widths;              ///< Their bits, added up. A predicate has one.
  std::string_view operands;
  Compute compute;
  size_t types = 1;
};

constexpr int kAny = 1 + 16 + 32 + 64;
constexpr auto kMultiply = lanewise<[](Sources s) { return s.x() * s.y(); }>;
constexpr auto kMultiplyAdd = lanewise<[](Sources s) { return s.x() * s.y() + s.c; }>;

// clang-format off
constexpr auto kRows = std::to_array<Row>({
  {"selp",     "bsuf", kAny,    "t=ttp", lanewise<[](Sources s) { return (s.c & 1) != 0 ? s.a : s.b; }>},
  {"add",      "su",   kAny,    "t=tt",  lanewise<[](Sources s) { return s.a + s.b; }>},
  {"sub",      "su",   kAny,    "t=tt",  lanewise<[](Sources s) { return s.a - s.b; }>},
  {"add.sat",  "s",    32,      "t=tt",  lanewise<[](Sources s) { return saturate32(s.x() + s.y()); }>},
  {"sub.sat",  "s",    32,      "t=tt",  lanewise<[](Sources s) { return saturate32(s.x() - s.y()); }>},
  {"mul.lo",   "su",   kAny,    "t=tt",  kMultiply},
  {"mul.wide", "su",   16 + 32, "w=tt",  kMultiply},
  {"mul.hi",   "su",   kAny,    "t=tt",  lanewise<highProduct>},
  {"mad.lo",   "su",   kAny,    "t=ttt", kMultiplyAdd},
  {"mad.wide", "su",   16 + 32, "w=ttw", kMultiplyAdd},
  {"mad.hi",   "su",   kAny,    "t=ttt", lanewise<[](Sources s) { return highProduct(s) + s.c; }>},
  {"mul24.lo", "su",   32,      "t=tt",  lanewise<product24>},
  {"div",      "su",   kAny,    "t=tt",  lanewise<quotient>},
  {"rem",      "su",   kAny,    "t=tt",  lanewise<[](Sources s) { return s.x() - quotient(s) * s.y(); }>},
  {"min",      "su",   kAny,    "t=tt",  lanewise<[](Sources s) { return s.isLess() ? s.a : s.b; }>},
  {"max",      "su",   kAny,    "t=tt",  lanewise<[](Sources s) { return s.isLess() ? s.b : s.a; }>},
  {"sad",      "su",   kAny,    "t=ttt", lanewise<[](Sources s) { return s.c + (s.isLess() ? s.b - s.a : s.a - s.b); }>},
  {"neg",      "s",    kAny,    "t=t",   lanewise<[](Sources s) { return -s.a; }>},
  {"abs",      "s",    kAny,    "t=t",   lanewise<[](Sources s) { return s.isNegative() ? -s.a : s.a; }>},
  {"dp4a",     "su",   32,      "t=tst", lanewise<dotProduct<4, 0>>, 2},
  {"dp2a.lo",  "su",   32,      "t=tst", lanewise<dotProduct<2, 0>>, 2},
  {"dp2a.hi",  "su",   32,      "t=tst", lanewise<dotProduct<2, 2>>, 2},

  {"and",  "pb",  kAny, "t=tt",   lanewise<[](Sources s) { return s.a & s.b; }>},
  {"or",   "pb",  kAny, "t=tt",   lanewise<[](Sources s) { return s.a | s.b; }>},
  {"xor",  "pb",  kAny, "t=tt",   lanewise<[](Sources s) { return s.a ^ s.b; }>},
  {"not",  "pb",  kAny, "t=t",    lanewise<[](Sources s) { return ~s.a; }>},
  {"cnot", "b",   kAny, "t=t",    lanewise<[](Sources s) { return Bits{s.x() == 0}; }>},
  {"lop3", "b",   32,   "t=tttu", lanewise<truthTable>},
  {"prmt", "b",   32,   "t=ttt",  lanewise<permuted>},
  {"shl",  "b",   kAny, "t=tu",   lanewise<shiftLeft>},
  {"shr",  "bsu", kAny, "t=tu",   lanewise<shiftRight>},

  {"shf.l.wrap",  "b", 32, "t=ttu", lanewise<[](Sources s) { return funnelLeft(s, s.c & 31); }>},
  {"shf.r.wrap",  "b", 32, "t=ttu", lanewise<[](Sources s) { return funnelRight(s, s.c & 31); }>},
  {"shf.l.clamp", "b", 32, "t=ttu", lanewise<[](Sources s) { return funnelLeft(s, clampedCount(s)); }>},
  {"shf.r.clamp", "b", 32, "t=ttu", lanewise<[](Sources s) { return funnelRight(s, clampedCount(s)); }>},

  {"brev",           "b",  32 + 64, "t=t",    lanewise<reversed>},
  {"popc",           "b",  32 + 64, "u=t",    lanewise<[](Sources s) { return std::popcount(s.x()); }>},
  {"clz",            "b",  32 + 64, "u=t",    lanewise<[](Sources s) { return s.type.bits - std::bit_width(s.x()); }>},
  {"bfind",          "su", 32 + 64, "u=t",    lanewise<highestBit>},
  {"bfind.shiftamt", "su", 32 + 64, "u=t",    lanewise<shiftToTop>},
  {"bfe",            "su", 32 + 64, "t=tuu",  lanewise<extractField>},
  {"bfi",            "b",  32 + 64, "t=ttuu", lanewise<insertField>},
});
// clang-format on

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): all decoders have one signature
std::optional<Form> decodeIntegers(Opcode opcode) {
  const std::string stem = opcode.stem();
  for (const Row& row : kRows) {
    const auto fits = [&](Type type) { return (row.widths & type.bits) != 0; };
    if (row.stem == stem && opcode.hasTypes(row.kinds, row.types) &&
        std::ranges::all_of(opcode.types(), fits)) {
      return Form{opcode.instruction(row.compute), row.operands};
    }
  }
  return std::nullopt;
}

}  // namespace ks::sim
