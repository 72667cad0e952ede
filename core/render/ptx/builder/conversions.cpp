// The builder's conversions between types, by value and by bits.
#include "render/ptx/builder/builder.h"

namespace ks::ptx {
namespace {

bool isHalf(Type type) { return type == Type::F16 || type == Type::BF16; }
bool isFp8Pair(Type type) { return type == Type::E4M3x2 || type == Type::E5M2x2; }
bool fillsRegister(Type type) { return type != Type::Pred && bytes(type) == bytes(declaredType(type)); }
bool areHalves(Type half, Type whole) {
  return fillsRegister(half) && fillsRegister(whole) && 2 * bytes(half) == bytes(whole);
}

std::string modifier(Rounding rounding) { return fmt::format(".r{}", "nzmp"[std::to_underlying(rounding)]); }

/// PTX insists on a rounding mode where a conversion can lose something, and refuses one elsewhere.
/// None if there is no such conversion on every architecture that has both types.
std::optional<std::string> modifiersFor(Type to, Type from, Rounding rounding) {
  if (isInteger(to) && isInteger(from)) return "";
  if (isInteger(to) && isFloat(from)) return modifier(rounding) + "i";
  if (isFloat(to) && (isInteger(from) || from == Type::F64)) return modifier(rounding);
  if ((to == Type::F64 && from == Type::F32) || (to == Type::F32 && isHalf(from))) return "";
  if (isHalf(to) && from == Type::F32 && rounding <= Rounding::TowardZero) return modifier(rounding);
  if (isFp8Pair(to) && from == Type::F16x2 && rounding == Rounding::Nearest) return ".rn.satfinite";
  if (to == Type::F16x2 && isFp8Pair(from)) return ".rn";
  return std::nullopt;
}

}  // namespace

Value Builder::convert(Type to, const Value& x, Rounding rounding) {
  if (to == x.type) return x;
  const std::optional<std::string> modifiers = modifiersFor(to, x.type, rounding);
  need(modifiers.has_value(), "cvt" + modifier(rounding), {{to}, x});
  return produce(to, typed(typed("cvt" + *modifiers, to), x.type), {x});
}

Value Builder::convertPair(Type to, const Value& low, const Value& high) {
  need(to >= Type::F16x2 && low.type == Type::F32 && high.type == Type::F32, "cvt", {{to}, high, low});
  return produce(to, typed(isFp8Pair(to) ? "cvt.rn.satfinite" : "cvt.rn", to) + ".f32", {high, low});
}

Value Builder::round(const Value& x, Rounding rounding) {
  return compute(typed("cvt" + modifier(rounding) + "i", x.type), isFloat, {x});
}

Value Builder::reinterpret(Type to, const Value& x) {
  need(fillsRegister(to) && fillsRegister(x.type) && bytes(to) == bytes(x.type), "mov", {{to}, x});
  if (declaredType(to) == declaredType(x.type)) return inRegister(x).as(to);
  return produce(to, typed("mov", bitsOf(to)), {inRegister(x)});
}

std::pair<Value, Value> Builder::split(Type halves, const Value& x) {
  need(areHalves(halves, x.type), "mov", {{halves}, {halves}, x});
  Value low = newRegister(halves);
  Value high = newRegister(halves);
  write({}, typed("mov", bitsOf(x.type)),
        {word(fmt::format("{{{}, {}}}", low.text, high.text)), inRegister(x)});
  return {std::move(low), std::move(high)};
}

Value Builder::join(Type whole, const Value& low, const Value& high) {
  need(areHalves(low.type, whole) && low.type == high.type, "mov", {{whole}, low, high});
  const Value first = inRegister(low);
  const Value pair = word(fmt::format("{{{}, {}}}", first.text, inRegister(high).text));
  return produce(whole, typed("mov", bitsOf(whole)), {pair});
}

}  // namespace ks::ptx
