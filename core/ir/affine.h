/// Index arithmetic in one canonical form, so that equal sums are one node and inequalities can be proved.
#pragma once

#include <optional>
#include <vector>

#include "ir/walk.h"

namespace ks {

/// constant + factor * atom + ..., over scalars of dtype `index`. An atom is any node that is not
/// itself a sum or a multiple.
class Affine {
 public:
  struct Term {
    Node atom;
    int64_t factor;
    bool operator==(const Term&) const = default;
  };

  Affine(int64_t constant = 0) : constant_(constant) {}  // NOLINT(*-explicit-*): numbers are sums
  Affine(Node node);                                     // NOLINT(*-explicit-*): and so are nodes

  /// The one node for this sum: large strides first, the constant last.
  [[nodiscard]] Node node(Graph& graph) const;

  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
  [[nodiscard]] int64_t constant() const { return constant_; }
  [[nodiscard]] bool isConstant() const { return terms_.empty(); }
  [[nodiscard]] Bounds bounds() const;
  /// The terms whose atom passes `keep`, without the constant.
  [[nodiscard]] Affine only(const NodeFilter& keep) const;
  /// How much the sum grows with each iteration of `range`, if that is a constant.
  [[nodiscard]] std::optional<int64_t> stride(Node range) const;

  bool operator==(const Affine&) const = default;
  friend Affine operator+(Affine a, const Affine& b) { return std::move(a.add(b, 1)); }
  friend Affine operator-(Affine a, const Affine& b) { return std::move(a.add(b, -1)); }
  friend Affine operator*(const Affine& a, const Affine& b);

 private:
  Affine& add(const Affine& other, int64_t factor);
  void addTerm(Node atom, int64_t factor);

  std::vector<Term> terms_;  ///< By their atom's hash.
  int64_t constant_ = 0;
};

/// Rounded down, with everything that divides evenly taken out of the division.
Affine floorDivide(const Affine& dividend, const Affine& divisor);
Affine ceilDivide(const Affine& dividend, int64_t divisor);
Affine remainder(const Affine& dividend, const Affine& divisor);

/// The sum with each x / d * d + x % d put together again.
Affine recombine(Affine sum);

/// True if a <= b whatever the ranges and sizes are. False means "not proved".
bool provesAtMost(const Affine& a, const Affine& b);

/// The number of elements of a shape.
Affine elementCount(Node shape);
/// The row-major position of the element at `indices` in a tensor of that shape.
Affine flatOffset(Node shape, Nodes indices);

}  // namespace ks
