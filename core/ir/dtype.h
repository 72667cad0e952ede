/// The types of values: a scalar type and a number of vector lanes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ks {

/// `Index` is a signed integer that never overflows; `lower_index` gives it a width. Whatever is
/// still an `Index` after that (shapes, run-time sizes) is 64 bits wide.
// clang-format off
enum class Scalar : uint8_t {
  Void, Bool, I8, I16, I32, I64, U8, U16, U32, U64, F8E4M3, F8E5M2, F16, BF16, F32, F64, Index,
};
// clang-format on

struct DType {
  Scalar scalar = Scalar::Void;
  uint16_t lanes = 1;

  bool operator==(const DType&) const = default;

  [[nodiscard]] constexpr bool isVoid() const { return scalar == Scalar::Void; }
  [[nodiscard]] constexpr bool isBool() const { return scalar == Scalar::Bool; }
  [[nodiscard]] constexpr bool isIndex() const { return scalar == Scalar::Index; }
  [[nodiscard]] constexpr bool isFloat() const { return scalar >= Scalar::F8E4M3 && scalar <= Scalar::F64; }
  /// A float of 8 or 16 bits. An op on it computes in f32, and rounds that result.
  [[nodiscard]] constexpr bool isNarrowFloat() const { return isFloat() && scalar < Scalar::F32; }
  [[nodiscard]] constexpr bool isUnsigned() const { return scalar >= Scalar::U8 && scalar <= Scalar::U64; }
  [[nodiscard]] constexpr bool isSigned() const {
    return (scalar >= Scalar::I8 && scalar <= Scalar::I64) || isIndex();
  }
  [[nodiscard]] constexpr bool isInteger() const { return isSigned() || isUnsigned(); }
  [[nodiscard]] constexpr bool isVector() const { return lanes > 1; }

  [[nodiscard]] constexpr DType element() const { return {scalar, 1}; }
  [[nodiscard]] constexpr DType withLanes(int count) const { return {scalar, static_cast<uint16_t>(count)}; }
  [[nodiscard]] constexpr DType withScalar(Scalar other) const { return {other, lanes}; }

  /// The size of one lane in memory. A bool takes a byte, which holds 0 or 1.
  [[nodiscard]] int bytes() const;
  [[nodiscard]] int bits() const { return 8 * bytes(); }

  /// `f32`, or `f32x8` for a vector.
  [[nodiscard]] std::string name() const;
};

inline constexpr int kMaxLanes = 64;

inline constexpr DType kVoid{Scalar::Void};
inline constexpr DType kBool{Scalar::Bool};
inline constexpr DType kI32{Scalar::I32};
inline constexpr DType kI64{Scalar::I64};
inline constexpr DType kU32{Scalar::U32};
inline constexpr DType kU64{Scalar::U64};
inline constexpr DType kF16{Scalar::F16};
inline constexpr DType kF32{Scalar::F32};
inline constexpr DType kF64{Scalar::F64};
inline constexpr DType kIndex{Scalar::Index};

/// The inverse of `DType::name`.
std::optional<DType> parseDType(std::string_view name);

/// The unsigned integer type with the width and lanes of `dtype`.
DType bitsOf(DType dtype);

/// `value` wrapped into an integer type or made a bool, then sign- or zero-extended to 64 bits.
int64_t wrapInteger(DType dtype, int64_t value);

}  // namespace ks
