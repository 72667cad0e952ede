#include "lab/verify/rounding.h"

#include <algorithm>
#include <cmath>

#include "eval/leeway.h"
#include "ir/floats.h"
#include "ir/walk.h"

namespace ks::verifier {

double distance(DType dtype, Cell a, Cell b) {
  if (a == b) return 0;
  if (!dtype.isFloat()) return INFINITY;
  const double x = decodeFloat(dtype.scalar, a);
  const double y = decodeFloat(dtype.scalar, b);
  if (x == y || (std::isnan(x) && std::isnan(y))) return 0;
  return std::isfinite(x) && std::isfinite(y) ? std::abs(x - y) : INFINITY;
}

RoundingError::RoundingError(Node root, Nodes leaves) {
  std::unordered_map<Node, size_t> positions;
  for (const Node leaf : leaves) {
    positions[leaf] = terms_.size();
    terms_.push_back({leaf});
  }
  for (const Node node :
       topologicalOrder(root, [&](Node next) { return !std::ranges::contains(leaves, next); })) {
    positions[node] = terms_.size();
    Term& term = terms_.emplace_back(node);
    for (const Node source : node.sources()) term.sources.push_back(positions.at(source));
  }
  root_ = positions.at(root);
}

double RoundingError::at(std::span<const Cell> leaves) {
  for (size_t i = 0; i < terms_.size(); ++i) {
    if (i < leaves.size()) {
      terms_[i].value = leaves[i];
    } else {
      evaluate(terms_[i]);
    }
  }
  return terms_[root_].error;
}

void RoundingError::evaluate(Term& term) const {
  const Node node = term.node;
  const DType dtype = node.dtype();
  if (node.is(Op::Const)) term.value = eval::cellOf(node);
  if (!isElementwise(node.op())) {
    if (term.sources.empty()) return;
    // The lanes of a splat, and near enough of the other vector ops, are those of the first source.
    term.value = terms_[term.sources[0]].value;
    term.error = terms_[term.sources[0]].error;
    return;
  }
  std::vector<Cell> cells;
  for (const size_t source : term.sources) cells.push_back(terms_[source].value);
  term.value = eval::compute(node, cells);
  term.error = 0;

  // An infinity that comes of a zero, or of an infinity, is exact.
  bool areFinite = true;
  bool meetsZero = false;
  for (size_t i = 0; i < cells.size(); ++i) {
    const Term& source = terms_[term.sources[i]];
    if (std::isinf(source.error)) term.error = INFINITY;
    if (!source.node.dtype().isFloat()) continue;
    const Scalar type = source.node.dtype().scalar;
    const double x = decodeFloat(type, source.value);
    areFinite = areFinite && std::isfinite(x);
    meetsZero = meetsZero || x == 0;
    if (source.error == 0) continue;
    const auto movedBy = [&](double change) {
      cells[i] = encodeFloat(type, x + change);
      return distance(dtype, term.value, eval::compute(node, cells));
    };
    term.error += std::max(movedBy(source.error), movedBy(-source.error));
    cells[i] = source.value;
  }
  if (!dtype.isFloat()) return;
  const double size = std::abs(decodeFloat(dtype.scalar, term.value));
  // Without infinities, a type makes NaN of a division by zero too, and loses what that infinity would say.
  const bool overflowed =
      formatOf(dtype.scalar).hasInfinity ? std::isinf(size) && !meetsZero : std::isnan(size);
  if (overflowed && areFinite) term.error = INFINITY;
  if (!std::isfinite(size)) return;
  term.error += (isApproximated(node.op()) ? kPromisedUlps : 1) * epsilonOf(dtype) *
                std::max(size, smallestNormal(dtype));
}

}  // namespace ks::verifier
