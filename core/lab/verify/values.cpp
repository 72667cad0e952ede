#include "lab/verify/values.h"

#include <algorithm>
#include <cmath>

#include "eval/leeway.h"
#include "ir/describe.h"
#include "ir/floats.h"

namespace ks::verifier {
namespace {

/// An index never overflows, so its extremes are those of a large array.
constexpr int kIndexBits = 34;

int bitsInUse(DType dtype) { return dtype.isIndex() ? kIndexBits : dtype.bits(); }

std::vector<Cell> specialIntegers(DType dtype, std::span<const Literal> written) {
  const int bits = bitsInUse(dtype);
  const uint64_t top = uint64_t{1} << (bits - 1);
  const uint64_t root = uint64_t{1} << (bits / 2);
  std::vector<Cell> cells;
  for (const int small : {0, 1, 2, -1, 3, -2, -3, 4, 5, 7, -7, 8, 100, bits - 1, bits, bits + 1, 255, 256})
    cells.push_back(small);
  cells.append_range(std::array{top - 1, -top, 1 - top, top / 2, root, root - 1, (top - 1) / 3});
  // The first that an f32, and an f64, cannot hold.
  if (bits >= 32) cells.push_back((1 << 24) + 1);
  if (bits == 64) cells.push_back((uint64_t{1} << 53) + 1);
  for (const Literal& literal : written) {
    if (const std::optional<Int128> value = literal.integer()) {
      for (const int step : {0, -1, 1}) cells.push_back(static_cast<Cell>(*value + step));
    }
  }
  for (Cell& cell : cells) cell = wrapInteger(dtype, static_cast<int64_t>(cell));
  return cells;
}

std::vector<Cell> specialFloats(DType dtype, std::span<const Literal> written) {
  const Scalar type = dtype.scalar;
  const double epsilon = epsilonOf(dtype);
  const double normal = smallestNormal(dtype);
  const double largest = decodeFloat(type, encodeFloat(type, INFINITY) - 1);
  std::vector<Cell> cells;
  for (const double value : {1.0, 0.0, 2.0, 0.5, double{INFINITY}, double{NAN}, largest, normal * epsilon}) {
    cells.append_range(std::array{encodeFloat(type, value), encodeFloat(type, -value)});
  }
  for (const double value :
       {3.0, -1.5, 2.5, 0.1, 1 + epsilon, 1 - epsilon / 2, epsilon / 2, 2 / epsilon, normal,
        normal * (1 - epsilon), std::sqrt(normal) / 2, 2 * std::sqrt(largest), -100.0, 0x1p31, 0x1p63}) {
    cells.push_back(encodeFloat(type, value));
  }
  for (const Literal& literal : written) {
    if (const std::optional<int64_t> number = literal.nearestIn(dtype))
      cells.push_back(encodeFloat(type, std::bit_cast<double>(*number)));
  }
  return cells;
}

}  // namespace

std::string cellText(DType dtype, Cell cell, bool withSignOfNaN) {
  if (!dtype.isFloat()) return numberText(dtype, wrapInteger(dtype, static_cast<int64_t>(cell)));
  const double value = decodeFloat(dtype.scalar, cell);
  if (std::isnan(value)) return withSignOfNaN && std::signbit(value) ? "-nan" : "nan";
  return numberText(dtype, std::bit_cast<int64_t>(value));
}

Values::Values(std::string_view ruleText) {
  constexpr size_t kMostWritten = 8;
  while (!ruleText.empty() && written_.size() < kMostWritten) {
    const std::string_view word = ruleText.substr(0, ruleText.find_first_of(" (),<>=!*/%"));
    if (const std::optional<Literal> literal = Literal::parse(word)) written_.push_back(*literal);
    ruleText.remove_prefix(std::min(word.size() + 1, ruleText.size()));
  }
}

const std::vector<Cell>& Values::special(Scalar type) {
  std::vector<Cell>& cells = special_[type];
  if (!cells.empty()) return cells;
  const DType dtype{type};
  for (const Cell cell :
       dtype.isFloat() ? specialFloats(dtype, written_) : specialIntegers(dtype, written_)) {
    if (!std::ranges::contains(cells, cell)) cells.push_back(cell);
  }
  return cells;
}

Cell Values::random(Scalar type) {
  constexpr int64_t kSteps = int64_t{1} << 53;
  const DType dtype{type};
  const uint64_t kind = below(4);
  if (kind == 0 || dtype.isBool()) return anyOf(special(type));
  const auto bits = static_cast<int64_t>(generator_()) >> (64 - bitsInUse(dtype));
  if (!dtype.isFloat()) return wrapInteger(dtype, kind == 1 ? bits : bits >> below(bitsInUse(dtype)));
  if (kind == 1) return wrapInteger(bitsOf(dtype), bits);
  const auto fraction = static_cast<double>(static_cast<int64_t>(below(2 * kSteps)) - kSteps) / kSteps;
  return encodeFloat(type, std::ldexp(fraction, static_cast<int>(below(8))));
}

}  // namespace ks::verifier
