/// The bits of every float type, and rounding into one.
#pragma once

#include <cstdint>

#include "ir/dtype.h"

namespace ks {

struct FloatFormat {
  int exponentBits;
  int fractionBits;
  bool hasInfinity = true;  ///< Without one, only the pattern of all ones is NaN, and overflow gives that.

  [[nodiscard]] constexpr int bias() const { return (1 << (exponentBits - 1)) - 1; }
};

FloatFormat formatOf(Scalar type);

/// The bits of the nearest value of a float type, ties to even. Like ml_dtypes, it rounds to f32 on the way
/// to bf16 and fp8.
uint64_t encodeFloat(Scalar type, double value);
double decodeFloat(Scalar type, uint64_t bits);
inline double roundTo(Scalar type, double value) { return decodeFloat(type, encodeFloat(type, value)); }

/// Infinity, or the largest number of a type that has none.
double highestFloat(Scalar type);

}  // namespace ks
