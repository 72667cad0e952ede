#include "ir/affine.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "ir/build.h"

namespace ks {
namespace {

/// Bounds the work on a sum that shares its parts, whose tree may be exponentially large.
constexpr int kMostParts = 512;
constexpr int kMostProofSteps = 24;
/// Room for most sums, whose lists then never grow.
constexpr size_t kUsualTerms = 8;

int64_t floorDivide(int64_t a, int64_t positive) { return a / positive - (a % positive < 0 ? 1 : 0); }

/// Arithmetic that sticks at the ends of int64_t.
int64_t saturatedSum(int64_t a, int64_t b) {
  int64_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? (a < 0 ? INT64_MIN : INT64_MAX) : sum;
}

int64_t saturatedProduct(int64_t a, int64_t b) {
  int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? ((a < 0) != (b < 0) ? INT64_MIN : INT64_MAX) : product;
}

bool isSaturated(const Affine& sum) {
  const auto isEnd = [](int64_t number) { return number == INT64_MIN || number == INT64_MAX; };
  return isEnd(sum.constant()) || std::ranges::any_of(sum.terms(), isEnd, &Affine::Term::factor);
}

/// The factors of a product of atoms.
std::vector<Node> factorsOf(Node atom) {
  std::vector<Node> factors;
  for (; atom.is(Op::Mul); atom = atom[0]) factors.push_back(atom[1]);
  factors.push_back(atom);
  return factors;
}

/// Sizes come first, so that their product is computed outside the loops.
Node productOf(std::vector<Node> factors) {
  std::ranges::sort(factors, {}, [](Node x) { return std::pair(x.openRanges().size(), x.hash()); });
  return std::accumulate(factors.begin() + 1, factors.end(), factors[0],
                         [](Node a, Node b) { return a * b; });
}

/// term / divisor if that leaves nothing over. The divisor is a constant or has one term.
std::optional<Affine> divideExactly(const Affine::Term& term, const Affine& divisor) {
  const int64_t scale = divisor.isConstant() ? divisor.constant() : divisor.terms()[0].factor;
  if (term.factor % scale != 0) return std::nullopt;
  if (divisor.isConstant()) return Affine(term.atom) * (term.factor / scale);
  std::vector<Node> left = factorsOf(term.atom);
  for (const Node factor : factorsOf(divisor.terms()[0].atom)) {
    const auto found = std::ranges::find(left, factor);
    if (found == left.end()) return std::nullopt;
    left.erase(found);
  }
  return (left.empty() ? Affine(1) : Affine(productOf(left))) * (term.factor / scale);
}

/// dividend = quotient * divisor + rest, with as much as possible in the quotient.
struct Division {
  Affine quotient;
  Affine rest;
};

Division divideTerms(const Affine& dividend, const Affine& divisor) {
  Division division{0, dividend};
  const bool oneTerm = divisor.isConstant() || (divisor.terms().size() == 1 && divisor.constant() == 0);
  if (divisor.bounds().lo <= 0 || !oneTerm) return division;
  for (const Affine::Term& term : dividend.terms()) {
    if (const auto part = divideExactly(term, divisor)) division.quotient = division.quotient + *part;
  }
  division.rest = dividend - division.quotient * divisor;
  if (divisor.isConstant()) {
    // Take whole multiples out of the constant only where that ends the division.
    const Bounds rest = division.rest.bounds();
    const int64_t whole = floorDivide(rest.lo, divisor.constant());
    if (whole == floorDivide(rest.hi, divisor.constant())) {
      division.quotient = division.quotient + whole;
      division.rest = division.rest - divisor * whole;
    }
  }
  return division;
}

bool isOwnRemainder(const Affine& rest, const Affine& divisor) {
  return provesAtMost(0, rest) && provesAtMost(rest + 1, divisor);
}

/// The largest g that divides `divisor` such that rest = g * high + low with 0 <= low < g.
struct Digits {
  int64_t base;
  Affine high;
  Affine low;
};

std::optional<Digits> splitDigits(const Affine& rest, const Affine& divisor) {
  if (!divisor.isConstant() || divisor.constant() <= 0) return std::nullopt;
  std::optional<Digits> best;
  for (const Affine::Term& term : rest.terms()) {
    const int64_t base = std::gcd(term.factor, divisor.constant());
    if (base == 1 || base == divisor.constant() || (best && base <= best->base)) continue;
    const Division division = divideTerms(rest, base);
    if (division.rest.bounds().within({0, base - 1})) best = Digits{base, division.quotient, division.rest};
  }
  return best;
}

Affine divisionAtom(Op op, const Affine& a, const Affine& b) {
  if (a.isConstant() && b.isConstant()) {
    const int64_t sign = b.constant() < 0 ? -1 : 1;
    const int64_t quotient = b.constant() == 0 ? 0 : floorDivide(sign * a.constant(), sign * b.constant());
    return op == Op::IDiv || b.constant() == 0 ? quotient : a.constant() - quotient * b.constant();
  }
  Graph& graph = (a.isConstant() ? b : a).terms()[0].atom.graph();
  return apply(op, {a.node(graph), b.node(graph)});
}

/// A sum that is never below `term`, over atoms that lie deeper in the graph. `sum` is what it is a term of.
std::optional<Affine> loosen(const Affine::Term& term, const Affine& sum) {
  const auto [atom, factor] = term;
  const bool upper = factor > 0;
  switch (atom.op()) {
    case Op::Range: return upper ? (Affine(atom[0]) - 1) * factor : Affine(0);
    case Op::Mod:
      if (atom[1].bounds().lo <= 0) break;
      return upper ? (Affine(atom[1]) - 1) * factor : Affine(0);
    case Op::IDiv: {
      // x - (c - 1) <= c * (x / c) <= x
      const int64_t divisor = atom[1].asInteger().value_or(0);
      if (divisor <= 0 || factor % divisor != 0) break;
      return (Affine(atom[0]) - (upper ? 0 : divisor - 1)) * (factor / divisor);
    }
    case Op::Min:
    case Op::Max: {
      if (upper != atom.is(Op::Min)) break;
      // Either side will do. The better one cancels more of the sum.
      const auto highest = [&](Node side) { return (sum + (Affine(side) - atom) * factor).bounds().hi; };
      return Affine(atom[highest(atom[0]) < highest(atom[1]) ? 0 : 1]) * factor;
    }
    default: break;
  }
  return std::nullopt;
}

}  // namespace

Affine::Affine(Node node) {
  std::vector<Term> parts;
  parts.reserve(kUsualTerms);
  parts.push_back({node, 1});
  for (int visited = 0; !parts.empty(); ++visited) {
    const auto [part, factor] = parts.back();
    parts.pop_back();
    if (part.is(Op::Const)) {
      constant_ = saturatedSum(constant_, saturatedProduct(factor, part.integer()));
    } else if (visited > kMostParts) {
      addTerm(part, factor);
    } else if (part.is(Op::Add) || part.is(Op::Sub)) {
      parts.push_back({part[0], factor});
      parts.push_back({part[1], part.is(Op::Add) ? factor : -factor});
    } else if (part.is(Op::Neg)) {
      parts.push_back({part[0], -factor});
    } else if (part.is(Op::Mul) && (part[0].is(Op::Const) || part[1].is(Op::Const))) {
      const size_t scale = part[1].is(Op::Const) ? 1 : 0;
      parts.push_back({part[1 - scale], saturatedProduct(factor, part[scale].integer())});
    } else {
      addTerm(part, factor);
    }
  }
}

void Affine::addTerm(Node atom, int64_t factor) {
  terms_.reserve(kUsualTerms);
  auto place = std::ranges::lower_bound(terms_, atom.hash(), {}, [](const Term& t) { return t.atom.hash(); });
  if (place == terms_.end() || place->atom != atom) place = terms_.insert(place, {atom, 0});
  place->factor = saturatedSum(place->factor, factor);
  if (place->factor == 0) terms_.erase(place);
}

Affine& Affine::add(const Affine& other, int64_t factor) {
  for (const Term& term : other.terms_) addTerm(term.atom, saturatedProduct(term.factor, factor));
  constant_ = saturatedSum(constant_, saturatedProduct(other.constant_, factor));
  return *this;
}

Affine operator*(const Affine& a, const Affine& b) {
  Affine product;
  product.add(a, b.constant_);
  for (const Affine::Term& right : b.terms_) {
    product.addTerm(right.atom, saturatedProduct(right.factor, a.constant_));
    for (const Affine::Term& left : a.terms_) {
      std::vector<Node> factors = factorsOf(left.atom);
      factors.append_range(factorsOf(right.atom));
      product.addTerm(productOf(std::move(factors)), saturatedProduct(left.factor, right.factor));
    }
  }
  return product;
}

Node Affine::node(Graph& graph) const {
  // Large strides tend to belong to outer loops, so the first part of the sum can be computed there.
  std::vector<Term> ordered = terms_;
  std::ranges::sort(ordered, {}, [](const Term& term) {
    return std::tuple(term.atom.is(Op::Range), -std::abs(static_cast<double>(term.factor)), term.atom.hash());
  });
  Node sum;
  for (const auto& [atom, factor] : ordered) {
    const Node part = factor == 1 ? atom : atom * graph.index(factor);
    sum = sum ? sum + part : part;
  }
  if (!sum) return graph.index(constant_);
  return constant_ == 0 ? sum : sum + graph.index(constant_);
}

Bounds Affine::bounds() const {
  Bounds sum{constant_, constant_};
  for (const auto& [atom, factor] : terms_) {
    const auto [lo, hi] =
        std::minmax({saturatedProduct(atom.bounds().lo, factor), saturatedProduct(atom.bounds().hi, factor)});
    sum.lo = lo == INT64_MIN || sum.lo == INT64_MIN ? INT64_MIN : saturatedSum(sum.lo, lo);
    sum.hi = hi == INT64_MAX || sum.hi == INT64_MAX ? INT64_MAX : saturatedSum(sum.hi, hi);
  }
  return sum;
}

Affine Affine::only(const NodeFilter& keep) const {
  Affine kept;
  for (const Term& term : terms_) {
    if (keep(term.atom)) kept.terms_.push_back(term);
  }
  return kept;
}

std::optional<int64_t> Affine::stride(Node range) const {
  int64_t stride = 0;
  for (const auto& [atom, factor] : terms_) {
    if (atom == range) {
      stride = factor;
    } else if (atom.dependsOn(range)) {
      return std::nullopt;
    }
  }
  return stride;
}

Affine floorDivide(const Affine& dividend, const Affine& divisor) {
  const auto [quotient, rest] = divideTerms(dividend, divisor);
  if (isOwnRemainder(rest, divisor)) return quotient;
  if (const auto digits = splitDigits(rest, divisor)) {
    return quotient + floorDivide(digits->high, divisor.constant() / digits->base);
  }
  return quotient + divisionAtom(Op::IDiv, rest, divisor);
}

Affine ceilDivide(const Affine& dividend, int64_t divisor) {
  return floorDivide(dividend + (divisor - 1), divisor);
}

Affine remainder(const Affine& dividend, const Affine& divisor) {
  Affine rest = divideTerms(dividend, divisor).rest;
  if (isOwnRemainder(rest, divisor)) return rest;
  if (const auto digits = splitDigits(rest, divisor)) {
    return remainder(digits->high, divisor.constant() / digits->base) * digits->base + digits->low;
  }
  return divisionAtom(Op::Mod, rest, divisor);
}

bool provesAtMost(const Affine& a, const Affine& b) {
  // Replace the newest atom by its limit, so that sizes cancel: i - n becomes (n - 1) - n.
  Affine excess = a - b;
  for (int step = 0; step < kMostProofSteps; ++step) {
    const Bounds bounds = excess.bounds();
    if (bounds.hi <= 0) return true;
    if (bounds.lo > 0) return false;
    std::optional<Affine> looser;
    NodeId newest = 0;
    for (const Affine::Term& term : excess.terms()) {
      if (term.atom.id() < newest) continue;
      if (const auto limit = loosen(term, excess)) {
        looser = excess - Affine(term.atom) * term.factor + *limit;
        newest = term.atom.id();
      }
    }
    if (!looser) return false;
    excess = std::move(*looser);
  }
  return false;
}

Affine elementCount(Node shape) {
  Affine count = 1;
  for (const Node extent : shape.sources()) count = count * extent;
  return count;
}

Affine recombine(Affine sum) {
  for (size_t i = 0; i < sum.terms().size();) {
    const auto [atom, factor] = sum.terms()[i++];
    if (!atom.is(Op::Mod) || atom[1].bounds().lo <= 0) continue;
    // x % d = x - d * (x / d), which is only a gain if the division cancels.
    const Affine multiple = floorDivide(atom[0], atom[1]) * atom[1] * factor;
    if (!std::ranges::all_of(multiple.terms(),
                             [&](const auto& term) { return std::ranges::contains(sum.terms(), term); })) {
      continue;
    }
    const Affine whole = (Affine(atom[0]) - atom) * factor;
    if (isSaturated(whole) || isSaturated(multiple)) continue;
    sum = sum + (whole - multiple);
    i = 0;
  }
  return sum;
}

Affine flatOffset(Node shape, Nodes indices) {
  Affine offset;
  for (size_t axis = 0; axis < indices.size(); ++axis) offset = offset * shape[axis] + indices[axis];
  return recombine(offset);
}

}  // namespace ks
