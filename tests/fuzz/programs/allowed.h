/// The values that one element may have, whichever of the freedoms of a lowering it takes: interval
/// arithmetic that is a single value wherever no freedom is involved.
#pragma once

#include <limits>

#include "eval/arithmetic.h"

namespace ks::fuzz {

/// What a device may do beyond what a step may.
struct Latitude {
  bool flushesDenormals = false;
  bool roundsLoosely = false;  ///< In `fdiv` and `sqrt`, and twice in `mulacc`.
};

/// The numbers from one rank to another, and perhaps NaN. Neighbouring floats have neighbouring ranks, and -0
/// is below 0. An integer's rank is its bits.
struct Allowed {
  static Allowed only(DType dtype, eval::Cell bits);
  static Allowed anything(DType dtype);
  /// The floats that the numbers from `lowest` to `highest` round to.
  static Allowed between(DType dtype, long double lowest, long double highest);

  [[nodiscard]] bool hasNumbers() const { return low <= high; }
  /// Whether it is one number, or only NaN.
  [[nodiscard]] bool isFirm() const { return nan ? !hasNumbers() : low == high; }
  [[nodiscard]] bool contains(const Allowed& other) const;
  void include(const Allowed& other);

  int64_t low = std::numeric_limits<int64_t>::max();
  int64_t high = std::numeric_limits<int64_t>::min();
  bool nan = false;
  bool unrounded = false;  ///< A product that lost something in rounding, which an `add` may get back.
};

inline constexpr int64_t kNegativeZeroRank = -1;

eval::Cell bitsAt(DType dtype, int64_t rank);
double floatAt(DType dtype, int64_t rank);

/// What an `add` may see of a float, if it fuses with the `mul` that made it.
Allowed asAddend(DType dtype, Allowed value);
/// With zero beside any denormal, if the device may flush them.
Allowed flushed(DType dtype, Allowed value, Latitude latitude);

/// The results of an elementwise node.
Allowed allowedResults(Node node, std::span<const Allowed> operands, Latitude latitude);

}  // namespace ks::fuzz
