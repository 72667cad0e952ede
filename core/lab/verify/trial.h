/// Runs a node and what a rule made of it in the interpreter, on many values, and compares the results.
#pragma once

#include "lab/verify/instance.h"

namespace ks::verifier {

/// How near the two results must be.
enum class Standard : uint8_t { Bits, Rounding, Ulps, FastMath };

std::string describe(Standard standard);

struct Trial {
  const Instance& instance;
  Node after;
  Standard standard;
  std::string_view form;  ///< The pattern's text.
};

/// A value for each variable in each case.
using Cases = std::vector<std::vector<Cell>>;

/// Every combination of special values if there are at most `most`, else a sample, and some random values.
Cases casesFor(const Instance& instance, size_t most, Values& values);

struct Outcome {
  int64_t compared = 0;
  std::string counterexample;
};

Outcome run(const Bench& bench, const Trial& trial, const Cases& cases);

}  // namespace ks::verifier
