/// A number as graph and rule files write it, before it has a dtype.
#pragma once

#include <optional>
#include <string_view>

#include "ir/dtype.h"

namespace ks {

/// Holds every i64 and u64, and products of two.
__extension__ using Int128 = __int128;

class Literal {
 public:
  /// Reads `3`, `-0x10`, `1e-3`, `-0.0`, `inf`, `nan`, `true` or `false`. None beyond the range of an f64.
  static std::optional<Literal> parse(std::string_view text);
  explicit Literal(Int128 value);

  /// What it is where nothing says otherwise: `index`, `f32` or `bool`.
  [[nodiscard]] DType spelledDType() const { return spelled_; }
  /// None for a fraction, -0.0, an infinity or NaN.
  [[nodiscard]] std::optional<Int128> integer() const { return integer_; }

  /// The argument of the constant of that dtype, if it has one. Floats round, integers must fit.
  [[nodiscard]] std::optional<int64_t> nearestIn(DType dtype) const;
  /// The same without rounding.
  [[nodiscard]] std::optional<int64_t> exactlyIn(DType dtype) const;

 private:
  static std::optional<Literal> parseReal(std::string_view text);

  DType spelled_ = kIndex;
  std::optional<Int128> integer_;
  double real_;
  float single_;  ///< Rounded from the text, because rounding `real_` would round twice.
};

}  // namespace ks
