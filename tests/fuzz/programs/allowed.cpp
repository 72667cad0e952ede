#include "tests/fuzz/programs/allowed.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "eval/leeway.h"
#include "ir/floats.h"
#include "ir/graph.h"

namespace ks::fuzz {
namespace {

using eval::Cell;
using Operands = std::span<const Allowed>;

constexpr size_t kMostOperands = 4;

Cell signBit(DType dtype) { return Cell{1} << (dtype.bits() - 1); }
int64_t highestRank(DType dtype) {
  return static_cast<int64_t>(encodeFloat(dtype.scalar, highestFloat(dtype.scalar)));
}
Allowed number(DType dtype, double value) { return Allowed::only(dtype, encodeFloat(dtype.scalar, value)); }

bool mayBeInexact(Op op, DType dtype, Latitude latitude) {
  if (op == Op::FDiv || (op >= Op::Sqrt && op <= Op::Reciprocal)) return latitude.roundsLoosely;
  return dtype.isFloat() && isApproximated(op);
}

/// Between these, every op but those in `isErratic` is monotonic in the operand.
std::vector<Cell> turningPoints(Node node, Operands operands, size_t position) {
  const DType dtype = node[position].dtype();
  const Allowed& operand = operands[position];
  std::vector<int64_t> ranks{operand.low, operand.high};
  if (dtype.isFloat()) {
    for (const double value : {-1.0, -0.0, 0.0, 1.0}) ranks.push_back(number(dtype, value).low);
    if (isComparison(node.op())) ranks.push_back(operands[1 - position].low);
  }
  std::vector<Cell> points;
  for (const int64_t rank : ranks) {
    if (rank >= operand.low && rank <= operand.high && !std::ranges::contains(points, bitsAt(dtype, rank)))
      points.push_back(bitsAt(dtype, rank));
  }
  if (!operand.nan) return points;
  const Cell nan = encodeFloat(dtype.scalar, std::numeric_limits<double>::quiet_NaN());
  points.insert(points.end(), {nan, nan ^ signBit(dtype)});
  return points;
}

/// Whether the results at the turning points say nothing about those between them.
bool isErratic(Node node, Operands operands) {
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].low < operands[i].high && node[i].dtype().isInteger()) return true;
  }
  const Allowed& x = operands[0];
  if (node.is(Op::Bitcast)) return x.nan || !x.isFirm();
  if (node.is(Op::FMod)) return !x.isFirm() || !operands[1].isFirm();
  if (node.is(Op::Pow)) return x.low < 0 && !operands[1].isFirm();
  if (node.op() < Op::Sin || node.op() > Op::Tan || x.low >= x.high) return false;
  const double low = floatAt(node.dtype(), x.low);
  const double high = floatAt(node.dtype(), x.high);
  const auto turns = [&](double (*slope)(double)) { return slope(low) * slope(high) <= 0; };
  return !(high - low < 1) || (node.is(Op::Cos) ? turns(std::sin) : turns(std::cos));
}

Allowed overTurningPoints(Node node, Operands operands) {
  std::array<Cell, kMostOperands> cells{};
  const auto result = [&] {
    return Allowed::only(node.dtype(), eval::compute(node, std::span(cells).first(operands.size())));
  };
  if (std::ranges::all_of(operands, [](const Allowed& x) { return x.isFirm() && !x.nan; })) {
    for (size_t i = 0; i < operands.size(); ++i) cells[i] = bitsAt(node[i].dtype(), operands[i].low);
    return result();
  }
  if (isErratic(node, operands)) return Allowed::anything(node.dtype());
  std::array<std::vector<Cell>, kMostOperands> points;
  size_t combinations = 1;
  for (size_t i = 0; i < operands.size(); ++i) {
    points[i] = turningPoints(node, operands, i);
    combinations *= points[i].size();
  }
  Allowed results;
  for (size_t combination = 0; combination < combinations; ++combination) {
    for (size_t i = 0, rest = combination; i < operands.size(); rest /= points[i++].size())
      cells[i] = points[i][rest % points[i].size()];
    results.include(result());
  }
  // An integer's ranks are not in the order of its values, and an fp8's overflow to NaN is in no order.
  const bool hasGaps = node.dtype().isInteger() || (node.dtype().scalar == Scalar::F8E4M3 && results.nan);
  return hasGaps && !results.isFirm() ? Allowed::anything(node.dtype()) : results;
}

/// Where `logaddexp` cancels, its error counts against this (docs/accuracy.md). Other ops have no such floor.
double errorFloor(Node node, Operands operands) {
  if (!node.is(Op::LogAddExp) || !operands[0].hasNumbers() || !operands[1].hasNumbers()) return 0;
  const double larger = floatAt(node.dtype(), std::max(operands[0].low, operands[1].low));
  return std::ldexp(std::clamp(-larger, 0.0, 1.0), -18);
}

/// With the error that a transcendental may have. Without a floor, that never changes a sign.
Allowed approximately(DType dtype, Allowed exact, double floor) {
  if (!exact.hasNumbers()) return exact;
  const FloatFormat format = formatOf(dtype.scalar);
  const double largest = floatAt(dtype, highestRank(dtype) - (format.hasInfinity ? 1 : 0));
  const auto moved = [&](int64_t rank, int direction) {
    const long double value = std::clamp(floatAt(dtype, rank), -largest, largest);
    const int exponent =
        std::max({std::ilogb(value), std::ilogb(floor), 1 - format.bias()}) - format.fractionBits;
    return value + std::ldexp(dtype.isNarrowFloat() ? 1.0L : kPromisedUlps, exponent) * direction;
  };
  Allowed near = Allowed::between(dtype, moved(exact.low, -1), moved(exact.high, 1));
  if (floor == 0 && exact.low >= 0) near.low = std::max<int64_t>(near.low, 0);
  if (floor == 0 && exact.high < 0) near.high = std::min(near.high, kNegativeZeroRank);
  near.include(exact);
  return near;
}

/// A zero or an infinity that comes of one is no approximation: exp(-inf), log(0), sin(-0).
bool isLimit(Node node, Operands operands, const Allowed& result) {
  const auto isZeroOrInfinite = [&](const Allowed& x) {
    return x.low == x.high && (floatAt(node.dtype(), x.low) == 0 || std::isinf(floatAt(node.dtype(), x.low)));
  };
  return !node.is(Op::LogAddExp) && isZeroOrInfinite(result) &&
         std::ranges::any_of(operands, isZeroOrInfinite);
}

bool losesBits(DType dtype, const Allowed& a, const Allowed& b, const Allowed& product) {
  if (!a.hasNumbers() || !b.hasNumbers()) return false;
  if (!a.isFirm() || !b.isFirm()) return true;
  const double x = floatAt(dtype, a.low);
  const double y = floatAt(dtype, b.low);
  if (!std::isfinite(x) || !std::isfinite(y)) return false;
  if (product.nan) return true;
  // The first test sees what underflows, and the second the bits of an f64 product that a long double drops.
  const double rounded = floatAt(dtype, product.low);
  return static_cast<long double>(x) * y != rounded || std::fma(x, y, -rounded) != 0;
}

/// Whether the result may be a product that a later `add` fuses with. Simplifying can remove any op that
/// leaves the magnitude as it is.
bool isUnrounded(Node node, Operands operands, const Allowed& result) {
  const bool multiplies = node.is(Op::Mul) || node.is(Op::Square);
  if (multiplies && losesBits(node.dtype(), operands.front(), operands.back(), result)) return true;
  return std::ranges::any_of(operands, [&](const Allowed& x) {
    return x.unrounded && (!result.isFirm() || result.contains(x) || result.low == ~x.low);
  });
}

Allowed chosen(Operands operands) {
  Allowed result;
  if (operands[0].high == 1) result.include(operands[1]);
  if (operands[0].low == 0) result.include(operands[2]);
  return result;
}

Allowed roundedTwice(Node mulacc, Operands operands, Latitude latitude) {
  const auto binary = [&](Op op, Allowed a, Allowed b) {
    const Node node = mulacc.graph().make(op, mulacc.dtype(), mulacc.sources().first(2));
    return allowedResults(node, std::array{a, b}, latitude);
  };
  return binary(Op::Add, binary(Op::Mul, operands[0], operands[1]), operands[2]);
}

bool mayFlush(DType dtype, Latitude latitude) {
  return latitude.flushesDenormals && dtype.isFloat() && dtype.scalar >= Scalar::BF16;
}

int64_t lowestNormalRank(DType dtype) { return int64_t{1} << formatOf(dtype.scalar).fractionBits; }

}  // namespace

Allowed Allowed::only(DType dtype, Cell bits) {
  if (!dtype.isFloat()) return {static_cast<int64_t>(bits), static_cast<int64_t>(bits)};
  if (std::isnan(decodeFloat(dtype.scalar, bits))) return {.nan = true};
  const auto magnitude = static_cast<int64_t>(bits & (signBit(dtype) - 1));
  const int64_t rank = (bits & signBit(dtype)) != 0 ? ~magnitude : magnitude;
  return {rank, rank};
}

Allowed Allowed::anything(DType dtype) {
  if (dtype.isFloat()) return {~highestRank(dtype), highestRank(dtype), true};
  if (dtype.isBool()) return {0, 1};
  return {std::numeric_limits<int64_t>::min(), std::numeric_limits<int64_t>::max()};
}

Allowed Allowed::between(DType dtype, long double lowest, long double highest) {
  Allowed result;
  for (const long double end : {lowest, highest}) {
    result.include(number(dtype, static_cast<double>(end)));
    // Only a type without infinities makes NaN of a number, and its largest lies on the way there.
    const double largest = highestFloat(dtype.scalar);
    if (result.nan) result.include(number(dtype, std::clamp(static_cast<double>(end), -largest, largest)));
  }
  return result;
}

bool Allowed::contains(const Allowed& other) const {
  return (nan || !other.nan) && (!other.hasNumbers() || (low <= other.low && other.high <= high));
}

void Allowed::include(const Allowed& other) {
  low = std::min(low, other.low);
  high = std::max(high, other.high);
  nan = nan || other.nan;
  unrounded = unrounded || other.unrounded;
}

Cell bitsAt(DType dtype, int64_t rank) {
  return dtype.isFloat() && rank < 0 ? static_cast<Cell>(~rank) | signBit(dtype) : static_cast<Cell>(rank);
}

double floatAt(DType dtype, int64_t rank) { return decodeFloat(dtype.scalar, bitsAt(dtype, rank)); }

Allowed asAddend(DType dtype, Allowed value) {
  if (!value.unrounded) return value;
  const Allowed all = Allowed::anything(dtype);
  if (!value.hasNumbers()) return all;
  return {std::max(value.low - 1, all.low), std::min(value.high + 1, all.high), value.nan};
}

Allowed flushed(DType dtype, Allowed value, Latitude latitude) {
  if (!mayFlush(dtype, latitude)) return value;
  const int64_t lowestNormal = lowestNormalRank(dtype);
  if (value.low > 0 && value.low < lowestNormal) value.low = 0;
  if (value.high < kNegativeZeroRank && ~value.high < lowestNormal) value.high = kNegativeZeroRank;
  return value;
}

Allowed allowedResults(Node node, std::span<const Allowed> given, Latitude latitude) {
  if (node.is(Op::Where)) return chosen(given);
  const DType dtype = node.dtype();
  std::array<Allowed, kMostOperands> seen;
  for (size_t i = 0; i < given.size(); ++i)
    seen[i] = flushed(node[i].dtype(), node.is(Op::Add) ? asAddend(dtype, given[i]) : given[i], latitude);
  const Operands operands = std::span(seen).first(given.size());

  Allowed result = overTurningPoints(node, operands);
  if (!dtype.isFloat()) return result;
  if (mayBeInexact(node.op(), dtype, latitude) && !isLimit(node, operands, result))
    result = approximately(dtype, result, errorFloor(node, operands));
  if (node.is(Op::MulAcc) && latitude.roundsLoosely) result.include(roundedTwice(node, operands, latitude));
  // A choice may take a denormal for zero, and then pass it on as it is.
  const bool choosesZero =
      (node.is(Op::Max) || node.is(Op::Min)) && result.low <= 0 && result.high >= kNegativeZeroRank;
  if (choosesZero && mayFlush(dtype, latitude)) {
    const int64_t largest = lowestNormalRank(dtype) - 1;
    for (const Allowed& operand : given) {
      const Allowed tiny{std::max(operand.low, ~largest), std::min(operand.high, largest)};
      if (tiny.hasNumbers()) result.include(tiny);
    }
  }
  result.unrounded = isUnrounded(node, given, result);
  return flushed(dtype, result, latitude);
}

}  // namespace ks::fuzz
