/// What formulas in f32 or f64 have in common, and what they must know of the target.
#pragma once

#include <limits>
#include <vector>

#include "ir/floats.h"
#include "ir/program.h"
#include "passes/decompose/formula.h"
#include "passes/decompose/wide.h"

namespace ks::formula {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// A number with twice the digits: a float, and a much smaller one that is added to it.
struct Pair {
  Node high;
  Node low;
};

/// A whole number as a float, and in the low bits of an integer.
struct Whole {
  Node value;
  Node bits;
};

/// mantissa * 2^exponent, where sqrt(1/2) <= mantissa < sqrt 2. Both are floats.
struct Scientific {
  Node exponent;
  Node mantissa;
};

/// Writes formulas in the dtype of one node, for one target.
class Reals {
 public:
  Reals(Node model, const Settings& settings);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] bool fastMath() const { return settings_.fastMath; }
  /// Whether `mulAdd` rounds only once. Vulkan lets a driver round the product too.
  [[nodiscard]] bool fuses() const { return target_.hasFma && target_.family != Family::Vulkan; }
  /// Whether a driver's own compiler comes after us. Its division and square root may be 3 ULP off.
  [[nodiscard]] bool isForDriver() const {
    return target_.family == Family::Vulkan || target_.family == Family::OpenCl;
  }
  /// Whether denormals are worked on as bits, because arithmetic may take them for 0.
  [[nodiscard]] bool avoidsDenormals() const { return target_.family == Family::Vulkan && !fastMath(); }

  [[nodiscard]] bool isSingle() const { return model_.dtype().scalar == Scalar::F32; }
  template <typename T>
  [[nodiscard]] T pick(T ofSingle, T ofDouble) const {
    return isSingle() ? ofSingle : ofDouble;
  }
  [[nodiscard]] int fractionBits() const { return format_.fractionBits; }
  [[nodiscard]] int bias() const { return format_.bias(); }
  [[nodiscard]] double lowestNormal() const { return std::ldexp(1, 1 - bias()); }

  [[nodiscard]] Node real(Operand value) const { return like(model_, value); }
  [[nodiscard]] uint64_t bitsOf(double value) const { return encodeFloat(model_.dtype().scalar, value); }
  [[nodiscard]] Node fromBits(Node bits) const { return bitsLike(model_, bits); }
  /// Of an integer that fits in 32 bits.
  [[nodiscard]] Node toReal(Node small) const;
  /// `count` floats whose sum is the constant. All but the last end in `spareBits` zeros, so that their
  /// products with an integer of that many bits are exact.
  [[nodiscard]] std::vector<double> pieces(const Digits& constant, int count, int spareBits) const;
  /// The same with room for any exponent.
  [[nodiscard]] std::vector<double> piecesForExponent(const Digits& constant, int count) const {
    return pieces(constant, count, format_.exponentBits + 1);
  }

  [[nodiscard]] Node mulAdd(Operand a, Operand b, Operand c) const;
  /// a / b for a, b >= 0, and the square root, each within about half an ULP on every target.
  [[nodiscard]] Node quotient(Node a, Node b) const;
  [[nodiscard]] Node root(Node x) const;

  [[nodiscard]] Node isZero(Node x) const;
  /// May go either way for NaN.
  [[nodiscard]] Node isPositive(Node x) const;
  /// `y`, or `x` itself where it is so small that x + x^2 rounds to it.
  [[nodiscard]] Node keepTiny(Node x, Node y) const;

  /// The integer nearest to x * factor. Its bits have `offset` added.
  [[nodiscard]] Whole nearest(Node x, double factor, int offset) const;
  /// The same, for the next two functions.
  [[nodiscard]] Whole nearestExponent(Node x, double factor = 1) const { return nearest(x, factor, bias()); }
  [[nodiscard]] Node powerOfTwo(const Whole& exponent) const;
  /// x * 2^exponent, for an exponent of up to twice the range of the type.
  [[nodiscard]] Node scaled(Node x, const Whole& exponent) const;
  /// x times two powers of two, of which only the second may make it a denormal.
  [[nodiscard]] Node scaled(Node x, Node first, Node second) const;
  /// The power of two that brings a positive `x` near 1, and its inverse.
  [[nodiscard]] std::pair<Node, Node> moderating(Node x) const;
  /// For a positive and finite x.
  [[nodiscard]] Scientific scientific(Node x) const;
  /// The exponent of that, as an integer, for a normal x.
  [[nodiscard]] Node exponentOf(Node x) const;

  [[nodiscard]] Pair pair(Wide constant) const;
  [[nodiscard]] Pair exactProduct(Node a, Node b) const;
  [[nodiscard]] Pair product(const Pair& a, const Pair& b) const;
  [[nodiscard]] Pair product(const Pair& a, Node b) const;
  /// a - q * b, with one rounding if the two nearly cancel.
  [[nodiscard]] Node residual(Node a, Node q, Node b) const;

 private:
  [[nodiscard]] Node isSafeToRefine(Node small, Node large) const;

  Node model_;
  FloatFormat format_;
  const Settings& settings_;
  const Target& target_;
};

/// A NaN passes through.
inline Node clamp(Node x, double low, double high) { return min(max(x, low), high); }

Pair exactSum(Node a, Node b);
/// The same in half the ops, if `large` is 0 or has at least the exponent of `small`.
Pair exactOrderedSum(Node large, Node small);
Pair sum(const Pair& a, const Pair& b);

}  // namespace ks::formula
