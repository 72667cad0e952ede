#include "render/ptx/builder/value.h"

#include <array>
#include <bit>

#include <fmt/format.h>

#include "ir/diagnostic.h"

namespace ks::ptx {
namespace {

struct TypeInfo {
  std::string_view name;
  int bytes;
  Type declared;
};

const TypeInfo& infoOf(Type type) {
  using enum Type;
  static constexpr auto kTypes = std::to_array<TypeInfo>({
      {"pred", 0, Pred}, {"b16", 2, B16},   {"b32", 4, B32},    {"b64", 8, B64},    {"s8", 1, B32},
      {"s16", 2, B32},   {"s32", 4, B32},   {"s64", 8, B64},    {"u8", 1, B32},     {"u16", 2, B32},
      {"u32", 4, B32},   {"u64", 8, B64},   {"f32", 4, F32},    {"f64", 8, F64},    {"f16", 2, B16},
      {"bf16", 2, B16},  {"f16x2", 4, B32}, {"bf16x2", 4, B32}, {"e4m3x2", 2, B16}, {"e5m2x2", 2, B16},
  });
  return kTypes[static_cast<size_t>(type)];
}

}  // namespace

std::string_view name(Type type) { return infoOf(type).name; }
int bytes(Type type) { return infoOf(type).bytes; }
Type declaredType(Type type) { return infoOf(type).declared; }

Type bitsOf(Type type) {
  if (!isFloat(type)) return declaredType(type);
  return type == Type::F32 ? Type::B32 : Type::B64;
}

Value Value::as(Type other) const {
  ensure(declaredType(type) == declaredType(other), "a PTX value stays in its kind of register");
  return {other, text, note};
}

Value integer(Type type, int64_t value) {
  ensure(type <= Type::U64, "an integer immediate has a type of integers or bits");
  return {type, type == Type::U64 ? fmt::to_string(static_cast<uint64_t>(value)) : fmt::to_string(value)};
}

Value real(Type type, double value) {
  ensure(isFloat(type), "a float immediate is f32 or f64");
  if (type == Type::F64) {
    return {type, fmt::format("0d{:016X}", std::bit_cast<uint64_t>(value)), fmt::to_string(value)};
  }
  const auto narrow = static_cast<float>(value);
  return {type, fmt::format("0f{:08X}", std::bit_cast<uint32_t>(narrow)), fmt::to_string(narrow)};
}

}  // namespace ks::ptx
