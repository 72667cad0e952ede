/// Matrix products and `einsum`. Each is movement, one `mul` and one `reduce_axis`.
#include <algorithm>
#include <cctype>
#include <ranges>
#include <utility>

#include <fmt/format.h>

#include "frontend/numpy/conversion.h"
#include "frontend/numpy/ufuncs.h"

namespace ks::frontend {
namespace {

/// One character for each axis. Axes that have no letter of the user's, those of a batch or of `...`,
/// are numbered from the last with the characters below the letters.
using Letters = std::string;

Letters unnamed(size_t count) {
  Letters letters;
  while (count > 0) letters += static_cast<char>(count--);
  return letters;
}

struct Factor {
  Node x;
  Letters letters;
};

/// The factor with its axes in the order of `letters`, and an axis of length 1 for each that it lacks.
Node align(const Factor& factor, const Letters& letters) {
  Axes order;
  Extents extents;
  for (const char letter : letters) {
    const size_t axis = factor.letters.find(letter);
    if (axis != Letters::npos) order.push_back(static_cast<int64_t>(axis));
    extents.push_back(axis == Letters::npos ? Affine(1) : Affine(factor.x.shape()[axis]));
  }
  return factor.x.shape() ? reshape(permute(factor.x, order), extents) : factor.x;
}

Letters joinLetters(Letters first, const Letters& second) {
  for (const char letter : second) {
    if (!first.contains(letter)) first += letter;
  }
  return first;
}

/// Sums the product of one or two factors over the letters that `result` lacks.
Node contract(const std::vector<Factor>& factors, const Letters& result) {
  const Letters letters = joinLetters(joinLetters(result, factors.front().letters), factors.back().letters);
  Node terms = align(factors[0], letters);
  if (factors.size() > 1) terms = elementwise(Op::Mul, {terms, align(factors[1], letters)});
  const Axes axes = allAxes(letters.size());
  return reduce(Op::Add, terms, Axes(axes.begin() + std::ssize(result), axes.end()));
}

/// The factors of a product. Those of a narrow float are multiplied and added in f32, and rounded once.
struct Operands {
  explicit Operands(const Call& call)
      : dtype(promote(dtypeOf(call["a"]), dtypeOf(call["b"]))),
        a(widened(toArray(*call.graph, call["a"], dtype))),
        b(widened(toArray(*call.graph, call["b"], dtype))) {}

  DType dtype;
  Node a;
  Node b;
};

std::string cannotMultiply(const Call& call) {
  return fmt::format("cannot multiply {} by {}", typeOf(call.array("a")), typeOf(call.array("b")));
}

void checkInner(const Call& call, const Extents& a, Extents b) {
  const Affine rows = b[b.size() > 1 ? b.size() - 2 : 0];
  if (a.back() == rows) return;
  std::string hint;
  if (b.back() == a.back()) {
    std::swap(b.back(), b[b.size() - 2]);
    hint = fmt::format("with `{}`, the right side has shape {}", b.size() == 2 ? ".T" : ".swapaxes(-1, -2)",
                       textOf(b));
  }
  refuse(cannotMultiply(call), hint,
         fmt::format("{} columns on the left, {} rows on the right", textOf(a.back()), textOf(rows)));
}

Extents batchOf(Node x) {
  Extents extents = extentsOf(x);
  extents.resize(std::max<size_t>(extents.size(), 2) - 2);
  return extents;
}

Value matmul(const Call& call) {
  const auto [dtype, a, b] = Operands(call);
  if (rankOf(a) == 0 || rankOf(b) == 0)
    refuse(cannotMultiply(call) + " as matrices", "write `*` to scale an array");
  checkInner(call, extentsOf(a), extentsOf(b));
  const std::optional<Extents> batch = commonShape(batchOf(a), batchOf(b));
  if (!batch) {
    refuse(cannotMultiply(call), {},
           fmt::format("the batches {} and {} do not broadcast", textOf(batchOf(a)), textOf(batchOf(b))));
  }
  const Letters row = rankOf(a) > 1 ? "i" : "";
  const Letters column = rankOf(b) > 1 ? "j" : "";
  const Node sums =
      contract({{a, unnamed(batchOf(a).size()) + row + "k"}, {b, unnamed(batchOf(b).size()) + "k" + column}},
               unnamed(batch->size()) + row + column);
  // ml_dtypes has no `matmul` of its own.
  return delivered(call, isFromMlDtypes(dtype) ? sums : convert(sums, dtype));
}

Value dot(const Call& call) {
  const auto [dtype, a, b] = Operands(call);
  if (rankOf(a) == 0 || rankOf(b) == 0) return Tensor(convert(elementwise(Op::Mul, {a, b}), dtype));
  checkInner(call, extentsOf(a), extentsOf(b));
  const Letters result = unnamed(rankOf(a) + rankOf(b) - 2);
  Letters right = result.substr(rankOf(a) - 1);
  right.insert(batchOf(b).size(), "k");
  return Tensor(convert(contract({{a, result.substr(0, rankOf(a) - 1) + "k"}, {b, right}}, result), dtype));
}

Value outer(const Call& call) {
  const auto [dtype, a, b] = Operands(call);
  return Tensor(convert(contract({{ravel(a), "i"}, {ravel(b), "j"}}, "ij"), dtype));
}

/// Sums over axis left[i] of `a` together with axis right[i] of `b`. The other axes keep their order.
Node sumOverPairs(const Call& call, const Axes& left, const Axes& right) {
  const auto [dtype, a, b] = Operands(call);
  if (left.size() != right.size()) refuse(cannotMultiply(call), "name as many axes of one as of the other");
  const Letters all = unnamed(rankOf(a) + rankOf(b));
  const Letters first = all.substr(0, rankOf(a));
  Letters second = all.substr(rankOf(a));
  Letters result = all;
  for (size_t i = 0; i < left.size(); ++i) {
    const Affine here = a.shape()[left[i]];
    const Affine there = b.shape()[right[i]];
    if (here != there)
      refuse(cannotMultiply(call), {},
             fmt::format("the lengths {} and {} differ", textOf(here), textOf(there)));
    std::erase(result, first[left[i]]);
    std::erase(result, std::exchange(second[right[i]], first[left[i]]));
  }
  return convert(contract({{a, first}, {b, second}}, result), dtype);
}

/// Unlike its kin, it gives an array even without axes.
Value tensorDot(const Call& call) {
  const size_t left = rankOf(call.array("a"));
  const size_t right = rankOf(call.array("b"));
  if (const Values* pair = call["axes"].items(); pair != nullptr && pair->size() == 2)
    return Tensor::array(sumOverPairs(call, toAxes(pair->front(), left), toAxes(pair->back(), right)));
  const int64_t count = toInteger(call["axes"], "`axes`");
  if (count < 0 || std::cmp_greater(count, std::min(left, right)))
    refuse(cannotMultiply(call) + fmt::format(" over {} axes", count));
  const Axes axes = allAxes(left);
  return Tensor::array(sumOverPairs(call, Axes(axes.end() - count, axes.end()), allAxes(count)));
}

Value inner(const Call& call) {
  const auto left = static_cast<int64_t>(rankOf(call.array("a")));
  const auto right = static_cast<int64_t>(rankOf(call.array("b")));
  return left == 0 || right == 0 ? dot(call) : Value(Tensor(sumOverPairs(call, {left - 1}, {right - 1})));
}

/// The letters of one term, with `...` standing for `spare` axes.
Letters readTerm(std::string_view term, size_t spare) {
  Letters letters(term);
  const size_t dots = letters.find("...");
  if (dots != Letters::npos) letters.erase(dots, 3);
  if (!std::ranges::all_of(letters, [](unsigned char c) { return std::isalpha(c) != 0; })) {
    refuse(fmt::format("`{}` is not a term of `einsum`", term),
           "write letters and at most one `...`, as in \"ij,jk->ik\"");
  }
  return dots == Letters::npos ? letters : letters.insert(dots, unnamed(spare));
}

/// A letter that one operand has twice walks along a diagonal.
Factor takeDiagonals(Factor factor) {
  for (size_t second = 0; second < factor.letters.size(); ++second) {
    const size_t first = factor.letters.find(factor.letters[second]);
    if (first == second) continue;
    const Affine length = factor.x.shape()[first];
    if (length != Affine(factor.x.shape()[second])) {
      refuse(fmt::format("`{}` is on two axes of different lengths of {}", factor.letters[first],
                         typeOf(factor.x)));
    }
    Letters order = factor.letters;
    order[second] = '=';
    const Factor apart{factor.x, order};
    order.erase(second, 1).erase(first, 1) += factor.letters[first];
    return takeDiagonals({diagonal(align(apart, order + "="), 0), order});
  }
  return factor;
}

std::vector<Factor> readFactors(const Call& call, std::string_view inputs, DType dtype) {
  const Values operands = oneOrMany(call["operands"]);
  const auto terms = std::ranges::count(inputs, ',') + 1;
  if (terms != std::ssize(operands)) {
    refuse(fmt::format("\"{}\" names {} arrays, and `einsum` is given {}", inputs, terms, operands.size()));
  }
  std::vector<Factor> factors;
  for (const Value& operand : operands) {
    const std::string_view term = inputs.substr(0, inputs.find(','));
    inputs.remove_prefix(std::min(term.size() + 1, inputs.size()));
    const Node x = toArray(*call.graph, operand, dtype);
    factors.push_back({x, readTerm(term, rankOf(x) - std::min(rankOf(x), readTerm(term, 0).size()))});
    if (factors.back().letters.size() != rankOf(x)) {
      refuse(fmt::format("`{}` does not name the {} axes of {}", term, rankOf(x), typeOf(x)));
    }
  }
  return factors;
}

void checkLengths(const std::vector<Factor>& factors) {
  std::map<char, Affine> lengths;
  for (const auto& [x, letters] : factors) {
    for (size_t axis = 0; axis < letters.size(); ++axis) {
      const Affine length = x.shape()[axis];
      Affine& known = lengths.try_emplace(letters[axis], 1).first->second;
      if (known == 1) known = length;
      if (length == 1 || length == known) continue;
      refuse(fmt::format("`{}` has length {} in one array and {} in another",
                         letters[axis] < 'A' ? "..." : letters.substr(axis, 1), textOf(known),
                         textOf(length)));
    }
  }
}

/// Without `->`, the result has the letters that occur once, in the order of the alphabet.
Letters resultLetters(const std::vector<Factor>& factors, std::string_view arrow) {
  Letters used;
  for (const Factor& factor : factors) used += factor.letters;
  std::ranges::sort(used);
  const size_t spare = std::ranges::count_if(joinLetters({}, used), [](char letter) { return letter < 'A'; });
  Letters result = unnamed(spare);
  for (const char letter : joinLetters({}, used)) {
    if (letter >= 'A' && std::ranges::count(used, letter) == 1) result += letter;
  }
  if (arrow.empty()) return result;
  if (spare > 0 && !arrow.contains("...")) refuse("the result of `einsum` lacks the `...` of its arrays");
  result = readTerm(arrow.substr(2), spare);
  for (const char letter : result) {
    if (!used.contains(letter))
      refuse(fmt::format("`{}` is in the result of `einsum` but in none of its arrays", letter));
    if (std::ranges::count(result, letter) > 1)
      refuse(fmt::format("`{}` is twice in the result of `einsum`", letter));
  }
  return result;
}

Value einsum(const Call& call) {
  if (!call["subscripts"].is<std::string>()) refuse("`einsum` needs a string first, such as \"ij,jk->ik\"");
  std::string subscripts = *call["subscripts"].as<std::string>();
  std::erase(subscripts, ' ');
  const size_t arrow = std::min(subscripts.find("->"), subscripts.size());
  const DType dtype = call.dtypeOr(dtypeOf(call["operands"]));
  std::vector<Factor> factors = readFactors(call, subscripts.substr(0, arrow), dtype);
  if (factors.size() > kMostAxes) refuse(fmt::format("`einsum` takes at most {} arrays", kMostAxes));
  checkLengths(factors);
  const Letters result = resultLetters(factors, subscripts.substr(arrow));
  for (Factor& factor : factors) factor = takeDiagonals(factor);
  if (factors.size() == 1 && result.size() == factors[0].letters.size()) {
    const auto* only = call["operands"].items()->front().as<Tensor>();
    const Node arranged = align(factors[0], result);
    return only != nullptr && only->node().dtype() == dtype ? only->view(arranged) : Tensor(arranged);
  }
  for (Factor& factor : factors) factor.x = widened(factor.x);

  // From the left, two at a time, keeping the letters that are still needed.
  while (factors.size() > 2) {
    Letters needed = result;
    for (const Factor& later : factors | std::views::drop(2)) needed = joinLetters(needed, later.letters);
    std::erase_if(needed,
                  [&](char letter) { return !(factors[0].letters + factors[1].letters).contains(letter); });
    factors[1] = {contract({factors[0], factors[1]}, needed), needed};
    factors.erase(factors.begin());
  }
  return Tensor(convert(contract(factors, result), dtype));
}

}  // namespace

void defineContractions(Library& library) {
  library.define("numpy.matmul", "a b out?", matmul);
  library.defineWithMethod("dot", "a b", dot);
  library.define("numpy.outer", "a b", outer);
  library.define("numpy.vdot", "a b", [](const Call& call) {
    return dot({call.graph, call.function, {Tensor(ravel(call.array("a"))), Tensor(ravel(call.array("b")))}});
  });
  library.define("numpy.inner", "a b", inner);
  library.define("numpy.tensordot", "a b axes=2", tensorDot);
  library.define("numpy.einsum", "subscripts *operands | dtype? optimize?", einsum);
}

}  // namespace ks::frontend
