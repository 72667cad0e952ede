/// How far rounding may have moved a value, which is the bound for a rule that rounds at other places.
#pragma once

#include <unordered_map>

#include "lab/verify/values.h"

namespace ks::verifier {

/// A running error analysis: each op adds an epsilon of its result, or what the project promises of a
/// polynomial, to what its sources' errors make of it.
class RoundingError {
 public:
  RoundingError(Node root, Nodes leaves);

  /// For one value of each leaf. Infinite after an overflow, and where an error may tip a comparison.
  double at(std::span<const Cell> leaves);

 private:
  struct Term {
    Node node;
    std::vector<size_t> sources;
    Cell value = 0;
    double error = 0;
  };

  void evaluate(Term& term) const;

  std::vector<Term> terms_;  ///< The leaves, and then the other nodes after their sources.
  size_t root_;
};

/// 0 for the same number and for two NaNs. Infinite if they differ and either is no finite float.
double distance(DType dtype, Cell a, Cell b);

}  // namespace ks::verifier
