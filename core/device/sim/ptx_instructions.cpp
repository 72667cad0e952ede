// The meanings are those of the "Instruction Set" chapter of NVIDIA's PTX ISA manual.
#include "device/sim/ptx_instructions.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

namespace ks::sim {
namespace {

using Bits = uint64_t;

/// One lane's sources, as they lie in their registers.
struct Sources {
  Type type;
  Bits a, b, c;

  [[nodiscard]] Bits x() const { return type.extend(a); }
  [[nodiscard]] Bits y() const { return type.extend(b); }
  [[nodiscard]] bool isSigned() const { return type.kind == Type::Signed; }
};

template <typename Function>
void forEachLane(const Instruction& instruction, Lanes* registers, Mask active, Function function) {
  const auto [d, a, b, c] = instruction.operands;
  const Type type = instruction.sourceType;
  for (; active != 0; active &= active - 1) {
    const int lane = std::countr_zero(active);
    registers[d][lane] = function(Sources{type, registers[a][lane], registers[b][lane], registers[c][lane]});
  }
}

template <auto Function>
void integer(const Instruction& instruction, Lanes* registers, Mask active) {
  forEachLane(instruction, registers, active, Function);
}

float f32(Bits bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }
double f64(Bits bits) { return std::bit_cast<double>(bits); }
double realOf(Type type, Bits bits) { return type.bits == 32 ? f32(bits) : f64(bits); }
/// Single-precision instructions keep no payload: every NaN that they make is this one.
Bits bitsOf(float value) { return std::isnan(value) ? 0x7fffffff : std::bit_cast<uint32_t>(value); }
Bits bitsOf(double value) { return std::bit_cast<Bits>(value); }
Bits bitsOf(bool value) { return value ? 1 : 0; }

/// `Function` takes three floats or three doubles.
template <auto Function>
void real(const Instruction& instruction, Lanes* registers, Mask active) {
  forEachLane(instruction, registers, active, [](Sources s) {
    return s.type.bits == 32 ? bitsOf(Function(f32(s.a), f32(s.b), f32(s.c)))
                             : bitsOf(Function(f64(s.a), f64(s.b), f64(s.c)));
  });
}

template <typename Relation>
Bits holds(Sources s) {
  if (!s.isSigned()) return bitsOf(Relation{}(s.x(), s.y()));
  return bitsOf(Relation{}(static_cast<int64_t>(s.x()), static_cast<int64_t>(s.y())));
}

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

/// A count beyond the width is clamped to it.
Bits shiftLeft(Sources s) { return static_cast<uint32_t>(s.b) < 64 ? s.a << static_cast<uint32_t>(s.b) : 0; }
Bits shiftRight(Sources s) {
  const auto count = static_cast<uint32_t>(s.b);
  if (s.isSigned()) return static_cast<int64_t>(s.x()) >> std::min(count, 63U);
  return count < 64 ? s.x() >> count : 0;
}

/// A NaN loses to a number, and -0 is below +0.
template <typename T>
T smaller(T a, T b) {
  return std::isnan(a) || b < a || (a == b && std::signbit(b)) ? b : a;
}

/// `value` is a whole number or NaN.
Bits saturate(double value, Type from, Type to) {
  const Bits top = Bits{1} << (to.bits - 1);
  if (std::isnan(value)) return from.bits == 64 || to.bits == 64 ? top : 0;
  const auto half = static_cast<double>(top);
  if (to.kind == Type::Signed) {
    return value >= half ? top - 1 : static_cast<Bits>(static_cast<int64_t>(std::max(value, -half)));
  }
  return value >= 2 * half ? ~Bits{0} : static_cast<Bits>(std::max(value, 0.0));
}

/// `Round` makes a float whole.
template <auto Round>
void convert(const Instruction& instruction, Lanes* registers, Mask active) {
  const Type to = instruction.type;
  const auto toFloat = [to](auto x) { return to.bits == 32 ? bitsOf(float(x)) : bitsOf(double(x)); };
  forEachLane(instruction, registers, active, [&](Sources s) {
    if (s.type.kind == Type::Float) {
      const double value = Round(realOf(s.type, s.a));
      return to.kind == Type::Float ? toFloat(value) : to.extend(saturate(value, s.type, to));
    }
    if (to.kind != Type::Float) return to.extend(s.x());
    return s.isSigned() ? toFloat(static_cast<int64_t>(s.x())) : toFloat(s.x());
  });
}

struct Row {
  std::string_view stem;   ///< The opcode without its types.
  std::string_view kinds;  ///< The first letters of the types that it takes.
  std::string_view operands;
  Compute compute = nullptr;
  Instruction::Kind kind = Instruction::Kind::Compute;
  StateSpace space = StateSpace::Global;
};

using enum Instruction::Kind;
constexpr auto kCopy = integer<[](Sources s) { return s.a; }>;
constexpr auto kMultiply = integer<[](Sources s) { return s.x() * s.y(); }>;
constexpr auto kMultiplyAdd = integer<[](Sources s) { return s.x() * s.y() + s.c; }>;
constexpr auto kAddReal = real<[](auto a, auto b, auto) { return a + b; }>;
constexpr auto kSubtractReal = real<[](auto a, auto b, auto) { return a - b; }>;
constexpr auto kMultiplyReal = real<[](auto a, auto b, auto) { return a * b; }>;
constexpr auto kConvert = convert<[](double x) { return x; }>;

// clang-format off
constexpr auto kRows = std::to_array<Row>({
  {"mov",      "pbsuf", "tt",   kCopy},
  {"selp",     "bsuf",  "tttp", integer<[](Sources s) { return (s.c & 1) != 0 ? s.a : s.b; }>},

  {"add",      "su", "ttt",  integer<[](Sources s) { return s.a + s.b; }>},
  {"sub",      "su", "ttt",  integer<[](Sources s) { return s.a - s.b; }>},
  {"mul.lo",   "su", "ttt",  kMultiply},
  {"mul.wide", "su", "wtt",  kMultiply},
  {"mul.hi",   "su", "ttt",  integer<highProduct>},
  {"mad.lo",   "su", "tttt", kMultiplyAdd},
  {"mad.wide", "su", "wttw", kMultiplyAdd},
  {"div",      "su", "ttt",  integer<quotient>},
  {"rem",      "su", "ttt",  integer<[](Sources s) { return s.x() - quotient(s) * s.y(); }>},
  {"min",      "su", "ttt",  integer<[](Sources s) { return holds<std::less<>>(s) != 0 ? s.a : s.b; }>},
  {"max",      "su", "ttt",  integer<[](Sources s) { return holds<std::less<>>(s) != 0 ? s.b : s.a; }>},
  {"neg",      "s",  "tt",   integer<[](Sources s) { return -s.a; }>},
  {"abs",      "s",  "tt",   integer<[](Sources s) { return (s.x() >> 63) != 0 ? -s.a : s.a; }>},

  {"and", "pb",  "ttt", integer<[](Sources s) { return s.a & s.b; }>},
  {"or",  "pb",  "ttt", integer<[](Sources s) { return s.a | s.b; }>},
  {"xor", "pb",  "ttt", integer<[](Sources s) { return s.a ^ s.b; }>},
  {"not", "pb",  "tt",  integer<[](Sources s) { return ~s.a; }>},
  {"shl", "b",   "ttu", integer<shiftLeft>},
  {"shr", "bsu", "ttu", integer<shiftRight>},

  {"add",     "f", "ttt",  kAddReal},
  {"add.rn",  "f", "ttt",  kAddReal},
  {"sub",     "f", "ttt",  kSubtractReal},
  {"sub.rn",  "f", "ttt",  kSubtractReal},
  {"mul",     "f", "ttt",  kMultiplyReal},
  {"mul.rn",  "f", "ttt",  kMultiplyReal},
  {"div.rn",  "f", "ttt",  real<[](auto a, auto b, auto) { return a / b; }>},
  {"fma.rn",  "f", "tttt", real<[](auto a, auto b, auto c) { return std::fma(a, b, c); }>},
  {"rcp.rn",  "f", "tt",   real<[](auto a, auto, auto) { return 1 / a; }>},
  {"sqrt.rn", "f", "tt",   real<[](auto a, auto, auto) { return std::sqrt(a); }>},
  {"neg",     "f", "tt",   real<[](auto a, auto, auto) { return -a; }>},
  {"abs",     "f", "tt",   real<[](auto a, auto, auto) { return std::abs(a); }>},
  {"min",     "f", "ttt",  real<[](auto a, auto b, auto) { return smaller(a, b); }>},
  {"max",     "f", "ttt",  real<[](auto a, auto b, auto) { return -smaller(-a, -b); }>},

  {"setp.eq",  "bsu", "ptt", integer<holds<std::equal_to<>>>},
  {"setp.ne",  "bsu", "ptt", integer<holds<std::not_equal_to<>>>},
  {"setp.lt",  "su",  "ptt", integer<holds<std::less<>>>},
  {"setp.le",  "su",  "ptt", integer<holds<std::less_equal<>>>},
  {"setp.gt",  "su",  "ptt", integer<holds<std::greater<>>>},
  {"setp.ge",  "su",  "ptt", integer<holds<std::greater_equal<>>>},
  // With a NaN the plain comparisons are false, even `ne`, and those that end in u are true.
  {"setp.eq",  "f", "ptt", real<[](auto a, auto b, auto) { return a == b; }>},
  {"setp.ne",  "f", "ptt", real<[](auto a, auto b, auto) { return std::islessgreater(a, b); }>},
  {"setp.lt",  "f", "ptt", real<[](auto a, auto b, auto) { return a < b; }>},
  {"setp.le",  "f", "ptt", real<[](auto a, auto b, auto) { return a <= b; }>},
  {"setp.gt",  "f", "ptt", real<[](auto a, auto b, auto) { return b < a; }>},
  {"setp.ge",  "f", "ptt", real<[](auto a, auto b, auto) { return a >= b; }>},
  {"setp.equ", "f", "ptt", real<[](auto a, auto b, auto) { return !std::islessgreater(a, b); }>},
  {"setp.neu", "f", "ptt", real<[](auto a, auto b, auto) { return a != b; }>},
  {"setp.ltu", "f", "ptt", real<[](auto a, auto b, auto) { return !(a >= b); }>},
  {"setp.leu", "f", "ptt", real<[](auto a, auto b, auto) { return !(b < a); }>},
  {"setp.gtu", "f", "ptt", real<[](auto a, auto b, auto) { return !(a <= b); }>},
  {"setp.geu", "f", "ptt", real<[](auto a, auto b, auto) { return !(a < b); }>},
  {"setp.nan", "f", "ptt", real<[](auto a, auto b, auto) { return std::isunordered(a, b); }>},
  {"setp.num", "f", "ptt", real<[](auto a, auto b, auto) { return !std::isunordered(a, b); }>},

  {"cvt",     "suf", "TS", kConvert},
  {"cvt.rn",  "suf", "TS", kConvert},
  {"cvt.rni", "suf", "TS", convert<[](double x) { return std::nearbyint(x); }>},
  {"cvt.rzi", "suf", "TS", convert<[](double x) { return std::trunc(x); }>},
  {"cvt.rmi", "suf", "TS", convert<[](double x) { return std::floor(x); }>},
  {"cvt.rpi", "suf", "TS", convert<[](double x) { return std::ceil(x); }>},

  {"cvta.to.global", "u",    "tt", kCopy},
  {"ld.param",       "bsuf", "Ta", nullptr, Load,  StateSpace::Param},
  {"ld.global",      "bsuf", "Ta", nullptr, Load,  StateSpace::Global},
  {"ld.global.nc",   "bsuf", "Ta", nullptr, Load,  StateSpace::Global},
  {"ld.local",       "bsuf", "Ta", nullptr, Load,  StateSpace::Local},
  {"st.global",      "bsuf", "aT", nullptr, Store, StateSpace::Global},
  {"st.local",       "bsuf", "aT", nullptr, Store, StateSpace::Local},

  {"bra",     "", "l", nullptr, Branch},
  {"bra.uni", "", "l", nullptr, Branch},
  {"ret",     "", "",  nullptr, Exit},
  {"exit",    "", "",  nullptr, Exit},
});
// clang-format on

/// Takes a type off the end of an opcode, if it ends with one.
std::optional<Type> takeType(std::string_view& opcode) {
  const size_t dot = opcode.rfind('.');
  const auto type = dot == std::string_view::npos ? std::nullopt : parseType(opcode.substr(dot + 1));
  if (type) opcode = opcode.substr(0, dot);
  return type;
}

constexpr std::string_view kKindLetters = "pbsuf";  // In the order of Type::Kind.

bool takes(const Row& row, Type type) {
  if (type.bits == 8 && !row.operands.contains('T')) return false;  // Bytes are only moved and converted.
  if (type.bits == 64 && row.operands.contains('w')) return false;
  return row.kinds.contains(kKindLetters[type.kind]);
}

/// A conversion names its rounding exactly where it can lose something.
bool roundsAsRequired(std::string_view stem, Type to, Type from) {
  const bool toWhole = stem.ends_with('i');
  if (from.kind != Type::Float) return stem == (to.kind == Type::Float ? "cvt.rn" : "cvt");
  if (to.kind != Type::Float) return toWhole;
  if (to.bits == from.bits) return toWhole || stem == "cvt";
  return stem == (to.bits < from.bits ? "cvt.rn" : "cvt");
}

}  // namespace

std::optional<Type> parseType(std::string_view name) {
  if (name == "pred") return Type{};
  if (name.empty() || name.front() == 'p' || !kKindLetters.contains(name.front())) return std::nullopt;
  const auto kind = static_cast<Type::Kind>(kKindLetters.find(name.front()));
  for (int bits = kind == Type::Float ? 32 : 8; bits <= 64; bits *= 2) {
    if (name.substr(1) == std::to_string(bits)) return Type{kind, bits};
  }
  return std::nullopt;
}

std::optional<Form> decode(std::string_view opcode) {
  const bool converts = opcode.starts_with("cvt.");
  const std::optional<Type> source = takeType(opcode);
  const std::optional<Type> type = converts ? takeType(opcode) : source;
  const auto* row = std::ranges::find_if(kRows, [&](const Row& row) {
    return row.stem == opcode && (type ? takes(row, *type) && takes(row, *source) : row.kinds.empty());
  });
  if (row == kRows.end() || (converts && !roundsAsRequired(opcode, *type, *source))) return std::nullopt;
  return Form{{row->kind, row->compute, type.value_or(Type{}), source.value_or(Type{}), row->space},
              row->operands};
}

}  // namespace ks::sim
