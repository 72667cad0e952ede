#include "tests/device/special_values.h"

#include <algorithm>
#include <cmath>

#include "ir/floats.h"

namespace ks::test {
namespace {

// clang-format off
constexpr std::array kMagnitudes{
    0.0, 0.1, 0.5, 1.0, 1.5, 2.5, 3.141592653589793,
    88.5, 100.0,                                                    // Where exp leaves f32's normal range.
    127.5, 129.0, 255.5, 256.0, 32768.0, 65536.0,                   // Both sides of the limits of integers.
    0x1p23 + 1, 0x1p31 - 128.5, 0x1p31, 0x1p32, 0x1p63, 0x1p64,
    0x1.01p0, 0x1.0020000001p0, 0x1.8p-24, 464.0, 61440.0, 65520.0  // Ties and near ties of narrow floats.
};
// clang-format on

std::vector<int64_t> specialFloatBits(DType dtype) {
  const FloatFormat format = formatOf(dtype.scalar);
  const uint64_t sign = uint64_t{1} << (dtype.bits() - 1);
  const uint64_t overflow = encodeFloat(dtype.scalar, INFINITY);
  // The smallest denormal and normal numbers, and the largest.
  std::vector<uint64_t> magnitudes{1, uint64_t{1} << format.fractionBits, overflow - 1, overflow};
  for (const double value : kMagnitudes) magnitudes.push_back(encodeFloat(dtype.scalar, value));
  std::vector<int64_t> bits{static_cast<int64_t>(encodeFloat(dtype.scalar, NAN))};
  for (const uint64_t magnitude : magnitudes) {
    if (std::isnan(decodeFloat(dtype.scalar, magnitude))) continue;
    bits.insert(bits.end(), {static_cast<int64_t>(magnitude), static_cast<int64_t>(magnitude | sign)});
  }
  return bits;
}

std::vector<int64_t> specialIntegers(DType dtype) {
  const auto top = static_cast<int64_t>(uint64_t{1} << (dtype.bits() - 1));
  // The last one rounds differently if it reaches f32 by way of f64.
  // clang-format off
  return {0, 1, -1, 2, -2, 3, 7, -7, 100, 261, dtype.bits() - 1, dtype.bits(), top, ~top, top + 1,
          0x5555'5555'5555'5555, 0x1234'5678'80ff'7f01, (1 << 24) + 1, (int64_t{1} << 60) + (int64_t{1} << 36) + 1};
  // clang-format on
}

}  // namespace

Array specialValues(DType dtype) {
  const DType bits = dtype.isFloat() ? bitsOf(dtype) : dtype;
  std::vector<int64_t> distinct;
  for (const int64_t value : dtype.isFloat() ? specialFloatBits(dtype) : specialIntegers(dtype)) {
    if (!std::ranges::contains(distinct, wrapInteger(bits, value)))
      distinct.push_back(wrapInteger(bits, value));
  }
  Array values(bits, {std::ssize(distinct)});
  for (int64_t i = 0; i < values.size(); ++i) values.setInteger(i, distinct[i]);
  values.dtype = dtype;
  return values;
}

}  // namespace ks::test
