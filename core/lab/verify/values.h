/// The numbers that a rule is tried on: the special ones of each dtype, those that it names, and random ones.
#pragma once

#include <map>
#include <random>
#include <vector>

#include "eval/arithmetic.h"
#include "syntax/literal.h"

namespace ks::verifier {

/// Here an integer is extended to 64 bits, and a float is its bits.
using eval::Cell;

/// `-0.0`, `nan`, `255`, `true`. Only an input's NaN has a sign that means anything.
std::string cellText(DType dtype, Cell cell, bool withSignOfNaN = false);

class Values {
 public:
  explicit Values(std::string_view ruleText);

  /// The plainest come first, so that a counterexample is easy to read.
  const std::vector<Cell>& special(Scalar type);
  /// A special value, an everyday one or any bits at all.
  Cell random(Scalar type);
  /// From 0 to count - 1.
  uint64_t below(uint64_t count) { return generator_() % count; }
  template <typename Range>
  auto anyOf(const Range& choices) {
    return choices[below(choices.size())];
  }
  [[nodiscard]] const std::vector<Literal>& written() const { return written_; }

 private:
  std::vector<Literal> written_;
  std::map<Scalar, std::vector<Cell>> special_;
  std::mt19937_64 generator_;
};

}  // namespace ks::verifier
