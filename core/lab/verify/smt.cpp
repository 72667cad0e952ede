#include "lab/verify/smt.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

namespace ks::verifier {
namespace {

/// An op on `{a}`, `{b}` and `{c}`. The unsigned form is the signed one unless it is given.
struct Meaning {
  Op op;
  const char* integers;
  const char* signedBits;
  const char* unsignedBits = signedBits;
};

// The integers' `div` and `mod` leave a remainder that is never negative. Shifts take any count as ours do.
// clang-format off
constexpr auto kMeanings = std::to_array<Meaning>({
  {Op::Neg, "(- {a})", "(bvneg {a})"},
  {Op::Not, "(- (- 1) {a})", "(bvnot {a})"},
  {Op::Abs, "(abs {a})", "(ite (bvslt {a} {zero}) (bvneg {a}) {a})", "{a}"},
  {Op::Square, "(* {a} {a})", "(bvmul {a} {a})"},
  {Op::Add, "(+ {a} {b})", "(bvadd {a} {b})"},
  {Op::Sub, "(- {a} {b})", "(bvsub {a} {b})"},
  {Op::Mul, "(* {a} {b})", "(bvmul {a} {b})"},
  {Op::IDiv, "(ite (= {b} 0) 0 (- (div {a} {b}) (ite (and (< {b} 0) (> (mod {a} {b}) 0)) 1 0)))",
   "(ite (= {b} {zero}) {zero} (bvsub (bvsdiv {a} {b}) (ite (and (distinct (bvsrem {a} {b}) {zero})"
   " (xor (bvslt {a} {zero}) (bvslt {b} {zero}))) {one} {zero})))",
   "(ite (= {b} {zero}) {zero} (bvudiv {a} {b}))"},
  {Op::Mod, "(ite (= {b} 0) 0 (+ (mod {a} {b}) (ite (and (< {b} 0) (> (mod {a} {b}) 0)) {b} 0)))",
   "(ite (= {b} {zero}) {zero} (bvsmod {a} {b}))", "(ite (= {b} {zero}) {zero} (bvurem {a} {b}))"},
  {Op::TDiv, "(+ (div {a} {b}) (ite (and (< {a} 0) (> (mod {a} {b}) 0)) (ite (< {b} 0) (- 1) 1) 0))",
   "(bvsdiv {a} {b})", "(bvudiv {a} {b})"},
  {Op::TMod, "(- (mod {a} {b}) (ite (and (< {a} 0) (> (mod {a} {b}) 0)) (abs {b}) 0))",
   "(bvsrem {a} {b})", "(bvurem {a} {b})"},
  {Op::Max, "(ite (< {a} {b}) {b} {a})", "(ite (bvslt {a} {b}) {b} {a})", "(ite (bvult {a} {b}) {b} {a})"},
  {Op::Min, "(ite (< {b} {a}) {b} {a})", "(ite (bvslt {b} {a}) {b} {a})", "(ite (bvult {b} {a}) {b} {a})"},
  {Op::Lt, "(ite (< {a} {b}) 1 0)", "(ite (bvslt {a} {b}) #b1 #b0)", "(ite (bvult {a} {b}) #b1 #b0)"},
  {Op::Le, "(ite (<= {a} {b}) 1 0)", "(ite (bvsle {a} {b}) #b1 #b0)", "(ite (bvule {a} {b}) #b1 #b0)"},
  {Op::Gt, "(ite (> {a} {b}) 1 0)", "(ite (bvsgt {a} {b}) #b1 #b0)", "(ite (bvugt {a} {b}) #b1 #b0)"},
  {Op::Ge, "(ite (>= {a} {b}) 1 0)", "(ite (bvsge {a} {b}) #b1 #b0)", "(ite (bvuge {a} {b}) #b1 #b0)"},
  {Op::Eq, "(ite (= {a} {b}) 1 0)", "(ite (= {a} {b}) #b1 #b0)"},
  {Op::Ne, "(ite (= {a} {b}) 0 1)", "(ite (= {a} {b}) #b0 #b1)"},
  {Op::And, nullptr, "(bvand {a} {b})"},
  {Op::Or, nullptr, "(bvor {a} {b})"},
  {Op::Xor, nullptr, "(bvxor {a} {b})"},
  {Op::Shl, nullptr, "(bvshl {a} {b})"},
  {Op::Shr, nullptr, "(bvashr {a} {b})", "(bvlshr {a} {b})"},
  {Op::Where, "(ite (= {a} 1) {b} {c})", "(ite (= {a} #b1) {b} {c})"},
});
// clang-format on

bool mayOverflow(Op op) {
  constexpr std::array kOps{Op::Neg, Op::Abs, Op::Square, Op::Add, Op::Sub, Op::Mul, Op::IDiv, Op::Shl};
  return std::ranges::contains(kOps, op);
}

Int128 lowestOf(Sort sort) { return sort.isSigned ? -(Int128{1} << (sort.bits - 1)) : 0; }
Int128 countOf(Sort sort) { return Int128{1} << sort.bits; }
std::string integerText(Int128 value) {
  return value < 0 ? fmt::format("(- {})", -value) : fmt::format("{}", value);
}

}  // namespace

Sort Sort::of(DType dtype) { return {dtype.isBool() ? 1 : dtype.bits(), dtype.isSigned(), !dtype.isIndex()}; }

Term Script::variable(const std::string& name, Sort sort) {
  text_ += fmt::format("(declare-const {} {})\n", name, sortText(sort));
  if (theory_ == Theory::Integers) {
    text_ += fmt::format("(assert (<= {} {} {}))\n", integerText(lowestOf(sort)), name,
                         lowestOf(sort) + countOf(sort) - 1);
  }
  return {name, sort};
}

Term Script::number(Int128 value, Sort sort) const {
  if (theory_ == Theory::Integers) return {integerText(value), sort};
  const std::string magnitude = fmt::format("(_ bv{} {})", value < 0 ? -value : value, sort.bits);
  return {value < 0 ? fmt::format("(bvneg {})", magnitude) : magnitude, sort};
}

Term Script::apply(Op op, const std::vector<Term>& sources) {
  const Term& x = sources[0];
  const Sort sort = sources.back().sort;
  const Sort twice{2 * sort.bits, sort.isSigned};
  if (theory_ == Theory::Integers && sort.bits == 1) {
    if (op == Op::Not) return apply(Op::Eq, {x, truth(false)});
    if (op == Op::And || op == Op::Or) return apply(op == Op::And ? Op::Min : Op::Max, sources);
    if (op == Op::Xor) return apply(Op::Ne, sources);
  }
  const bool takesPower = (op == Op::Mul || (op >= Op::IDiv && op <= Op::TMod)) && sources[1].isPowerOfTwo;
  if (theory_ == Theory::Integers && (takesPower || op == Op::Shl || op == Op::Shr || op == Op::And))
    return byExponents(op, x, sources[1]);
  if (op == Op::Sign)
    return apply(Op::Max, {apply(Op::Min, {x, number(1, sort)}), number(sort.isSigned ? -1 : 0, sort)});
  if (op == Op::MulHi)
    return part(apply(Op::Mul, {cast(x, twice), cast(sources[1], twice)}), sort.bits, sort.bits);
  if (op >= Op::Popcount && op <= Op::FindMsb) return countBits(op, x);
  if (op == Op::BitExtract || op == Op::BitInsert) return moveField(op, sources);
  if (isPackedDot(op)) return packedDot(op, sources);

  Term result = fromTable(op, sources, isComparison(op) ? Sort{} : sort);
  if (theory_ == Theory::BitVectors && !sort.wraps && sort.bits < kFormulaSort.bits && mayOverflow(op)) {
    std::vector<Term> wide;
    for (const Term& source : sources) wide.push_back(cast(source, twice));
    assume(apply(Op::Eq, {cast(result, twice), apply(op, wide)}));
  }
  return result;
}

/// A product or a division with a power of two, a shift or a mask of low bits, as one op with a constant for
/// each exponent, which keeps it linear. With any other second source the result is left open.
Term Script::byExponents(Op op, const Term& x, const Term& y) {
  isExact_ = false;
  const Sort sort = x.sort;
  const bool shifts = op == Op::Shl || op == Op::Shr;
  Op linear = op == Op::And ? Op::Mod : op;
  if (shifts) linear = op == Op::Shl ? Op::Mul : Op::IDiv;
  Term result = variable(fmt::format("open{}", terms_++), sort);
  for (int exponent = 0; exponent < sort.bits - (sort.isSigned ? 1 : 0); ++exponent) {
    const Int128 power = Int128{1} << exponent;
    const Term key = number(shifts ? exponent : power - (op == Op::And ? 1 : 0), sort);
    result = apply(Op::Where, {apply(Op::Eq, {y, key}), apply(linear, {x, number(power, sort)}), result});
  }
  return result;
}

Term Script::fromTable(Op op, const std::vector<Term>& sources, Sort result) {
  const auto* meaning = std::ranges::find(kMeanings, op, &Meaning::op);
  const Sort sort = sources.back().sort;
  const char* format = nullptr;
  if (meaning != kMeanings.end()) format = sort.isSigned ? meaning->signedBits : meaning->unsignedBits;
  if (meaning != kMeanings.end() && theory_ == Theory::Integers) format = meaning->integers;
  if (format == nullptr) {
    giveUp();
    return number(0, result);
  }
  const std::string expression =
      fmt::format(fmt::runtime(format), fmt::arg("a", sources[0].text),
                  fmt::arg("b", sources[sources.size() > 1 ? 1 : 0].text), fmt::arg("c", sources.back().text),
                  fmt::arg("zero", number(0, sort).text), fmt::arg("one", number(1, sort).text));
  const bool wraps = theory_ == Theory::Integers && sort.wraps && (mayOverflow(op) || op == Op::Not);
  return define(wraps ? wrapped(expression, sort) : expression, result);
}

Term Script::cast(const Term& x, Sort sort) {
  if (sort.bits == 1) return apply(Op::Ne, {x, number(0, x.sort)});
  const int added = sort.bits - x.sort.bits;
  if (theory_ == Theory::Integers) {
    const bool fits = x.sort.isSigned == sort.isSigned ? added >= 0 : added > 0 && sort.isSigned;
    return fits ? Term{x.text, sort} : define(wrapped(x.text, sort), sort);
  }
  if (added <= 0) return {part(x, 0, sort.bits).text, sort};
  return define(fmt::format("((_ {}_extend {}) {})", x.sort.isSigned ? "sign" : "zero", added, x.text), sort);
}

Term Script::countBits(Op op, const Term& x) {
  const Sort sort = x.sort;
  const Term sign = op == Op::FindMsb && sort.isSigned ? part(x, sort.bits - 1, 1) : truth(false);
  Term result = number(op == Op::Clz ? sort.bits : (op == Op::FindMsb ? -1 : 0), sort);
  for (int i = 0; i < sort.bits; ++i) {
    const Term isSet = apply(Op::Ne, {part(x, i, 1), sign});
    const int mirrored = sort.bits - 1 - i;
    if (op == Op::Popcount) {
      result = apply(Op::Add, {result, cast(isSet, sort)});
    } else if (op == Op::BitReverse) {
      result = apply(Op::Or, {result, apply(Op::Shl, {cast(isSet, sort), number(mirrored, sort)})});
    } else {
      result = apply(Op::Where, {isSet, number(op == Op::Clz ? mirrored : i, sort), result});
    }
  }
  return result;
}

/// Bit by bit, as the PTX ISA defines `bfe` and `bfi`.
Term Script::moveField(Op op, const std::vector<Term>& sources) {
  constexpr Sort kCount{16};
  const Term& x = sources[0];
  const int width = x.sort.bits;
  const auto lowByte = [&](const Term& count) { return cast(cast(count, {8}), kCount); };
  const Term start = lowByte(sources[sources.size() - 2]);
  const Term length = lowByte(sources.back());
  const Term end = apply(Op::Min, {apply(Op::Add, {start, length}), number(width, kCount)});
  const auto bitAt = [&](const Term& word, const Term& position) {
    return part(apply(Op::Shr, {cast(word, {width}), cast(position, {width})}), 0, 1);
  };
  const Term last = apply(Op::Sub, {end, number(1, kCount)});
  const Term sign = x.sort.isSigned ? apply(Op::And, {cast(length, {}), bitAt(x, last)}) : truth(false);
  const Term moved = op == Op::BitExtract ? apply(Op::Shr, {x, cast(start, x.sort)})
                                          : apply(Op::Shl, {sources[1], cast(start, x.sort)});
  std::string bits;
  for (int i = width - 1; i >= 0; --i) {
    const Term here = number(i, kCount);
    const Term inside = op == Op::BitExtract
                            ? apply(Op::Lt, {apply(Op::Add, {start, here}), end})
                            : apply(Op::And, {apply(Op::Le, {start, here}), apply(Op::Lt, {here, end})});
    bits +=
        " " + apply(Op::Where, {inside, part(moved, i, 1), op == Op::BitExtract ? sign : part(x, i, 1)}).text;
  }
  return define(fmt::format("(concat{})", bits), x.sort);
}

Term Script::packedDot(Op op, const std::vector<Term>& sources) {
  const int count = op == Op::Dot4 ? 4 : 2;
  const int width = 32 / count;
  Term sum = sources[2];
  for (int i = 0; i < count; ++i) {
    const Term a = cast(part(sources[0], i * width, width), sum.sort);
    const Term b = cast(part(sources[1], 8 * (op == Op::Dot2Hi ? i + 2 : i), 8), sum.sort);
    sum = apply(Op::Add, {sum, apply(Op::Mul, {a, b})});
  }
  return sum;
}

/// Some bits of x, with a sign if x has one and they are more than one.
Term Script::part(const Term& x, int first, int count) {
  if (theory_ == Theory::Integers) giveUp();
  return {fmt::format("((_ extract {} {}) {})", first + count - 1, first, x.text),
          {count, x.sort.isSigned && count > 1}};
}

void Script::assume(const Term& condition) {
  text_ += fmt::format("(assert (= {} {}))\n", condition.text, truth(true).text);
}

Term Script::define(const std::string& expression, Sort sort) {
  const std::string name = fmt::format("t{}", terms_++);
  text_ += fmt::format("(define-fun {} () {} {})\n", name, sortText(sort), expression);
  return {name, sort};
}

std::string Script::sortText(Sort sort) const {
  return theory_ == Theory::Integers ? "Int" : fmt::format("(_ BitVec {})", sort.bits);
}

std::string Script::wrapped(const std::string& integer, Sort sort) {
  if (sort.bits >= kFormulaSort.bits) return integer;
  // The first case is implied by the second, and spares most proofs a remainder.
  return fmt::format("(ite (<= {1} {0} {3}) {0} (+ (mod (- {0} {1}) {2}) {1}))", integer,
                     integerText(lowestOf(sort)), countOf(sort), lowestOf(sort) + countOf(sort) - 1);
}

Int128 Script::parseValue(std::string_view answer, Sort sort) {
  const int base = answer.starts_with("#x") ? 16 : (answer.starts_with("#b") ? 2 : 10);
  Int128 value = 0;
  for (const unsigned char letter : answer.substr(base == 10 ? 0 : 2)) {
    if (std::isxdigit(letter) != 0) value = value * base + (letter <= '9' ? letter - '0' : letter - 'a' + 10);
  }
  if (answer.contains('-')) return -value;
  return value >= lowestOf(sort) + countOf(sort) ? value - countOf(sort) : value;
}

}  // namespace ks::verifier
