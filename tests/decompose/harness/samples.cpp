#include "tests/decompose/harness/samples.h"

#include <cmath>
#include <cstring>
#include <limits>
#include <numbers>
#include <random>

#include "ir/floats.h"

namespace ks::test {
namespace {

using Bits = uint64_t;

std::vector<Bits> specialFloats(Scalar type) {
  const FloatFormat format = formatOf(type);
  const double ln2 = std::numbers::ln2;
  const double infinity = std::numeric_limits<double>::infinity();
  const Bits sign = encodeFloat(type, -0.0);
  std::vector<Bits> magnitudes{0, 1, encodeFloat(type, std::numeric_limits<double>::quiet_NaN())};
  // The last two are the f32 and the f64 that come nearest to a multiple of pi / 2.
  for (const double x : {0.5, 2.0, 3.0, 0x1.47d0fep+34, 0x1.6ac5b262ca1ffp+849})
    magnitudes.push_back(encodeFloat(type, x));
  for (const double x : {1.0, infinity, std::ldexp(1, 1 - format.bias()), (format.bias() + 1) * ln2,
                         (format.bias() + 2) * ln2, (format.bias() + format.fractionBits) * ln2}) {
    for (const int step : {-1, 0, x == infinity ? -2 : 1}) magnitudes.push_back(encodeFloat(type, x) + step);
  }
  std::vector<Bits> values;
  for (const Bits magnitude : magnitudes) values.insert(values.end(), {magnitude, magnitude | sign});
  return values;
}

std::vector<Bits> specialIntegers(int width) {
  const Bits top = Bits{1} << (width - 1);
  std::vector<Bits> values{top, top - 1, top + 1, Bits(width) - 1, Bits(width), 255, 257};
  for (int i = -3; i <= 3; ++i) values.push_back(i);
  return values;
}

class Sampler {
 public:
  Sampler(DType dtype, uint64_t seed) : dtype_(dtype), random_(seed) {}

  /// Any bits, or fewer of them, which makes short shifts, fields and exponents.
  Bits anyInteger() {
    return (oneIn(2) ? random_() : random_() >> random_() % 64 >> 56) * (oneIn(4) ? -1 : 1);
  }

  Bits anyFloat() {
    if (oneIn(4)) return random_();
    if (oneIn(8)) return encode(1 + within(1) * power(-30, 0));
    if (oneIn(8)) return encode(std::round(within(1) * power(0, 34)) * std::numbers::pi / 2);
    if (oneIn(16)) return encode(std::round(within(1) * power(0, 12)));
    // Few digits make ties, and a nudge makes what only looks like one.
    if (oneIn(16)) return encode(std::round(within(4096)) * power(-36, 6)) + random_() % 3 - 1;
    return encode(within(1) * (oneIn(2) ? power(-1, 3) : power(-12, 11)));
  }

  /// The last source, made from the ones before so that the op has a hard time.
  Bits hardFloat(Op op, double a, double b) {
    const FloatFormat format = formatOf(dtype_.scalar);
    switch (op) {
      case Op::Pow: return encode(within(format.bias() + format.fractionBits) / std::log2(std::abs(a)));
      case Op::LogAddExp: return encode(std::log(-std::expm1(a)) * (1 + within(1) * power(-24, 0)));
      case Op::FMod: return encode(a / std::round(power(0, 60) * within(1)));
      case Op::MulAcc: return encode(oneIn(2) ? -a * b : a * b * within(1) * power(-60, 60));
      default: return encode(a * within(2));
    }
  }

  bool oneIn(int count) { return random_() % count == 0; }

 private:
  [[nodiscard]] Bits encode(double x) const { return encodeFloat(dtype_.scalar, x); }
  double within(double limit) {
    return static_cast<double>(static_cast<int64_t>(random_())) * 0x1p-63 * limit;
  }
  double power(int lowest, int highest) {
    return std::ldexp(1, lowest + static_cast<int>(random_() % (highest - lowest + 1)));
  }

  DType dtype_;
  std::mt19937_64 random_;
};

void setBits(Array& array, int64_t position, Bits bits) {
  std::memcpy(&array.bytes[position * array.dtype.bytes()], &bits, array.dtype.bytes());
}

}  // namespace

std::vector<Array> samplesFor(Op op, DType dtype, int64_t count, uint64_t seed) {
  const int sources = info(op).minSources;
  const std::vector<Bits> special =
      dtype.isFloat() ? specialFloats(dtype.scalar) : specialIntegers(dtype.bits());
  const int64_t kinds = std::ssize(special);
  Sampler sampler(dtype, seed);
  std::vector<Array> arrays(sources, Array(dtype, {count}));
  for (int64_t i = 0; i < count; ++i) {
    for (int source = 0; source < sources; ++source) {
      Array& array = arrays[source];
      if (i < (sources == 1 ? kinds : kinds * kinds)) {
        setBits(array, i, special[(source == 0 ? i : i / kinds + (source - 1) * 7 * i) % kinds]);
      } else if (!dtype.isFloat()) {
        setBits(array, i, sampler.anyInteger());
      } else if (source > 0 && source + 1 == sources && sampler.oneIn(2)) {
        setBits(array, i, sampler.hardFloat(op, arrays[0].real(i), arrays[1].real(i)));
      } else {
        setBits(array, i, sampler.anyFloat());
      }
    }
  }
  return arrays;
}

}  // namespace ks::test
