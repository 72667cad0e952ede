// `randomArray`. Every element is a hash of its position, and no step depends on a maths library.
#include <cstring>

#include "eval/arguments.h"
#include "ir/floats.h"

namespace ks {
namespace {

constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;

/// The output function of SplitMix64 (Steele, Lea and Flood, 2014).
uint64_t scramble(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

/// The sum of four uniform numbers, scaled to a variance of 1. The mean is off zero so that long sums do
/// not cancel, which would leave nothing but rounding errors to compare.
double roughlyNormal(uint64_t bits) {
  constexpr double kMean = 0.3;
  constexpr int64_t kLargest = 0xFFFF;
  constexpr double kScale = 1.7320508075688772 / kLargest;  // The sum's deviation is kLargest / sqrt(3).
  int64_t sum = -2 * kLargest;
  for (int shift = 0; shift < 64; shift += 16) sum += static_cast<int64_t>(bits >> shift) & kLargest;
  return static_cast<double>(sum) * kScale + kMean;
}

template <typename T, typename FromBits>
void generate(Array& array, uint64_t state, FromBits fromBits) {
  for (size_t offset = 0; offset < array.bytes.size(); offset += sizeof(T)) {
    state += kGoldenRatio;
    const auto value = static_cast<T>(fromBits(scramble(state)));
    std::memcpy(&array.bytes[offset], &value, sizeof value);
  }
}

}  // namespace

Array randomArray(DType dtype, Shape shape, std::string_view name, uint64_t seed) {
  uint64_t state = scramble(seed + kGoldenRatio);
  for (const char letter : name) state = scramble(state + static_cast<unsigned char>(letter));

  const uint64_t choices = dtype.isBool() ? 2 : 101;
  const int64_t lowest = dtype.isSigned() ? -50 : 0;
  const auto small = [=](uint64_t bits) {
    return lowest + static_cast<int64_t>((bits >> 32) * choices >> 32);
  };
  const auto normal = [](uint64_t bits) { return roughlyNormal(bits); };
  const auto narrow = [=](uint64_t bits) { return encodeFloat(dtype.scalar, roughlyNormal(bits)); };

  Array array(dtype, std::move(shape));
  if (dtype == kF32) {
    generate<float>(array, state, normal);
  } else if (dtype == kF64) {
    generate<double>(array, state, normal);
  } else if (dtype.isFloat() && dtype.bytes() == 1) {
    generate<uint8_t>(array, state, narrow);
  } else if (dtype.isFloat()) {
    generate<uint16_t>(array, state, narrow);
  } else if (dtype.bytes() == 1) {
    generate<int8_t>(array, state, small);
  } else if (dtype.bytes() == 2) {
    generate<int16_t>(array, state, small);
  } else if (dtype.bytes() == 4) {
    generate<int32_t>(array, state, small);
  } else {
    generate<int64_t>(array, state, small);
  }
  return array;
}

}  // namespace ks
