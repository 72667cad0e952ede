#include "ir/dtype.h"

#include <array>
#include <bit>
#include <charconv>

namespace ks {
namespace {

struct ScalarInfo {
  std::string_view name;
  int bytes;
};

/// In the order of `Scalar`.
constexpr auto kScalars = std::to_array<ScalarInfo>({
    {"void", 0},
    {"bool", 1},
    {"i8", 1},
    {"i16", 2},
    {"i32", 4},
    {"i64", 8},
    {"u8", 1},
    {"u16", 2},
    {"u32", 4},
    {"u64", 8},
    {"f8e4m3", 1},
    {"f8e5m2", 1},
    {"f16", 2},
    {"bf16", 2},
    {"f32", 4},
    {"f64", 8},
    {"index", 8},
});

}  // namespace

int DType::bytes() const { return kScalars[static_cast<size_t>(scalar)].bytes; }

std::string DType::name() const {
  const std::string base(kScalars[static_cast<size_t>(scalar)].name);
  return isVector() ? base + "x" + std::to_string(lanes) : base;
}

std::optional<DType> parseDType(std::string_view name) {
  for (size_t i = 0; i < kScalars.size(); ++i) {
    if (!name.starts_with(kScalars[i].name)) continue;
    const DType element{static_cast<Scalar>(i)};
    const std::string_view suffix = name.substr(kScalars[i].name.size());
    if (suffix.empty()) return element;
    if (suffix.front() != 'x' || element.isVoid()) continue;
    int lanes = 0;
    const char* last = suffix.data() + suffix.size();
    if (std::from_chars(suffix.data() + 1, last, lanes).ptr == last && lanes > 1 && lanes <= kMaxLanes) {
      return element.withLanes(lanes);
    }
  }
  return std::nullopt;
}

DType bitsOf(DType dtype) {
  const int doublings = std::countr_zero(static_cast<unsigned>(dtype.bytes()));
  return dtype.withScalar(static_cast<Scalar>(static_cast<int>(Scalar::U8) + doublings));
}

int64_t wrapInteger(DType dtype, int64_t value) {
  if (dtype.isBool()) return value != 0 ? 1 : 0;
  const int unused = 64 - dtype.bits();
  const uint64_t high = static_cast<uint64_t>(value) << unused;
  return dtype.isUnsigned() ? static_cast<int64_t>(high >> unused) : static_cast<int64_t>(high) >> unused;
}

}  // namespace ks
