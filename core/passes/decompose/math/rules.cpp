/// A rule for each transcendental function.

#include "passes/decompose/groups.h"
#include "passes/decompose/math/functions.h"

namespace ks::formula {
namespace {

using Unary = Node (*)(const Reals&, Node);
using Binary = Node (*)(const Reals&, Node, Node);

struct Expansion {
  Op op;
  std::variant<Unary, Binary> formula;
  const char* comment;
};

/// For the functions that are x itself near 0, where the target's arithmetic would flush a denormal.
template <Unary Formula>
Node keepingDenormals(const Reals& w, Node x) {
  return w.avoidsDenormals() ? w.keepTiny(x, Formula(w, x)) : Formula(w, x);
}

// clang-format off
constexpr auto kExpansions = std::to_array<Expansion>({
    {Op::Exp, exp, "exp is a power of two, built from bits, times a polynomial in what is left over."},
    {Op::Exp2, exp2, "exp2 is a whole power of two, built from bits, times a polynomial in the fraction."},
    {Op::Expm1, expm1, "expm1 is exp with the 1 taken away before anything is rounded."},
    {Op::Log, log, "log is the float's exponent times ln 2, plus a short series in its mantissa."},
    {Op::Log2, log2, "log2 is the float's exponent, plus a short series in its mantissa."},
    {Op::Log10, log10, "log10 is the float's exponent times log10(2), plus a short series in its mantissa."},
    {Op::Log1p, log1p, "log1p takes the exponent from 1 + x, and the digits from x itself."},
    {Op::Sin, keepingDenormals<sin>, "sin is a polynomial in the angle less its quarter turns. A branch reduces large angles."},
    {Op::Cos, cos, "cos is sin, a quarter turn on. A branch reduces large angles."},
    {Op::Tan, keepingDenormals<tan>, "tan is a quotient of the reduced angle r and r cot r. A branch reduces large angles."},
    {Op::Asin, keepingDenormals<asin>, "asin is a polynomial up to 1/2, and follows from the half angle beyond."},
    {Op::Acos, acos, "acos is pi/2 - asin up to 1/2, and follows from the half angle beyond."},
    {Op::Atan, keepingDenormals<atan>, "atan is a polynomial up to 1, and pi/2 - atan(1/x) beyond."},
    {Op::Sinh, keepingDenormals<sinh>, "sinh adds a multiple of ln 2 to a small argument, by the addition formula."},
    {Op::Cosh, cosh, "cosh adds a multiple of ln 2 to a small argument, by the addition formula."},
    {Op::Tanh, keepingDenormals<tanh>, "tanh is (e^2x - 1) / (e^2x + 1), arranged so that nothing cancels near 0."},
    {Op::Erf, erf, "erf is one polynomial near 0, and 1 less the fourth power of another further out."},
    {Op::Pow, pow, "pow is exp(y log x), with the logarithm and the product held in pairs of floats."},
    {Op::Atan2, atan2, "atan2 is atan of the smaller side over the larger, mirrored into its octant."},
    {Op::Hypot, hypot, "hypot scales both sides by a power of two, so that no square overflows."},
    {Op::LogAddExp, logaddexp, "logaddexp is the larger plus log1p(exp(-gap)). A branch adds digits where they cancel."},
});
// clang-format on

Rewrite expand(const Expansion& expansion, Node node, const Settings& settings) {
  if (!node.dtype().isFloat() || node.dtype().isNarrowFloat()) return decline("it is not on f32 or f64");
  const Reals w(node, settings);
  if (const Unary* unary = std::get_if<Unary>(&expansion.formula)) return (*unary)(w, node[0]);
  return std::get<Binary>(expansion.formula)(w, node[0], node[1]);
}

}  // namespace

std::vector<Rule> transcendentalRules() {
  std::vector<Rule> rules;
  for (const Expansion& expansion : kExpansions) {
    rules.push_back({.name = "expand_" + std::string(info(expansion.op).name),
                     .comment = expansion.comment,
                     .ops = {expansion.op},
                     .apply = std::bind_front(expand, expansion),
                     .exactness = Exactness::Approximating,
                     .required = true});
  }
  return rules;
}

}  // namespace ks::formula
