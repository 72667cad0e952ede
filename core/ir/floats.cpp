#include "ir/floats.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "ir/diagnostic.h"

namespace ks {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

uint64_t signBit(FloatFormat format) { return uint64_t{1} << (format.exponentBits + format.fractionBits); }

/// The lowest pattern that is not a finite number.
uint64_t firstSpecial(FloatFormat format) {
  return signBit(format) - (format.hasInfinity ? uint64_t{1} << format.fractionBits : 1);
}

uint64_t encodeMagnitude(FloatFormat format, double magnitude) {
  const uint64_t special = firstSpecial(format);
  if (std::isnan(magnitude)) return special | uint64_t{1} << (format.fractionBits - 1);
  if (std::isinf(magnitude)) return special;
  // Counted in units of the last place, a carry out of the fraction raises the exponent by itself.
  const int lowest = 1 - format.bias();
  const int exponent = magnitude == 0 ? lowest : std::max(std::ilogb(magnitude), lowest);
  const auto units =
      static_cast<uint64_t>(std::nearbyint(std::ldexp(magnitude, format.fractionBits - exponent)));
  return std::min((static_cast<uint64_t>(exponent - lowest) << format.fractionBits) + units, special);
}

double decodeMagnitude(FloatFormat format, uint64_t bits) {
  if (bits == firstSpecial(format) && format.hasInfinity) return kInfinity;
  if (bits >= firstSpecial(format)) return std::numeric_limits<double>::quiet_NaN();
  const int field = std::max(static_cast<int>(bits >> format.fractionBits), 1);
  const uint64_t units = bits - (static_cast<uint64_t>(field - 1) << format.fractionBits);
  return std::ldexp(static_cast<double>(units), field - format.bias() - format.fractionBits);
}

}  // namespace

FloatFormat formatOf(Scalar type) {
  switch (type) {
    case Scalar::F8E4M3: return {4, 3, false};
    case Scalar::F8E5M2: return {5, 2};
    case Scalar::F16: return {5, 10};
    case Scalar::BF16: return {8, 7};
    case Scalar::F32: return {8, 23};
    case Scalar::F64: return {11, 52};
    default: throw InternalError("only a float has a format");
  }
}

uint64_t encodeFloat(Scalar type, double value) {
  if (type == Scalar::F64) return std::bit_cast<uint64_t>(value);
  if (type == Scalar::F32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  // NumPy rounds an f64 straight to f16, and ml_dtypes goes through f32 to its types.
  if (type != Scalar::F16) value = static_cast<float>(value);
  const FloatFormat format = formatOf(type);
  return (std::signbit(value) ? signBit(format) : 0) | encodeMagnitude(format, std::abs(value));
}

double decodeFloat(Scalar type, uint64_t bits) {
  if (type == Scalar::F64) return std::bit_cast<double>(bits);
  if (type == Scalar::F32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  const FloatFormat format = formatOf(type);
  const double magnitude = decodeMagnitude(format, bits & (signBit(format) - 1));
  return (bits & signBit(format)) != 0 ? -magnitude : magnitude;
}

double highestFloat(Scalar type) {
  const FloatFormat format = formatOf(type);
  return format.hasInfinity ? kInfinity : decodeMagnitude(format, firstSpecial(format) - 1);
}

}  // namespace ks
