/// The integer ops in SMT-LIB, written from their definitions.
#pragma once

#include <string>
#include <vector>

#include "ir/node.h"
#include "syntax/literal.h"

namespace ks::verifier {

/// Bit-vectors can say everything, but a wide division is beyond them. Integers have few bitwise ops.
enum class Theory : uint8_t { BitVectors, Integers };

/// A bool is an unsigned integer of one bit.
struct Sort {
  static Sort of(DType dtype);

  int bits = 1;
  bool isSigned = false;
  bool wraps = true;  ///< If not, it is taken never to overflow.
};

/// What a rule's formulas compute in.
inline constexpr Sort kFormulaSort{128, true, false};

struct Term {
  std::string text;
  Sort sort;
  bool isPowerOfTwo = false;  ///< A hint, which lets a division by it be taken case by case.
};

class Script {
 public:
  explicit Script(Theory theory) : theory_(theory) {}

  Term variable(const std::string& name, Sort sort);
  Term number(Int128 value, Sort sort) const;
  Term truth(bool value) const { return number(value ? 1 : 0, {}); }
  /// An elementwise op whose sort follows from its sources.
  Term apply(Op op, const std::vector<Term>& sources);
  /// Wraps. To a bool, it tests for zero.
  Term cast(const Term& x, Sort sort);
  void assume(const Term& condition);
  void giveUp() { isComplete_ = false; }

  /// False if the theory lacked an op, so that the text means nothing.
  [[nodiscard]] bool isComplete() const { return isComplete_; }
  /// False if some results were left open. A proof then still holds, but a counterexample may be none.
  [[nodiscard]] bool isExact() const { return isExact_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  /// The number in Z3's answer to `(eval NAME)`.
  static Int128 parseValue(std::string_view answer, Sort sort);

 private:
  Term define(const std::string& expression, Sort sort);
  [[nodiscard]] std::string sortText(Sort sort) const;
  static std::string wrapped(const std::string& integer, Sort sort);
  Term fromTable(Op op, const std::vector<Term>& sources, Sort result);
  Term byExponents(Op op, const Term& x, const Term& y);
  Term countBits(Op op, const Term& x);
  Term moveField(Op op, const std::vector<Term>& sources);
  Term packedDot(Op op, const std::vector<Term>& sources);
  Term part(const Term& x, int first, int count);

  Theory theory_;
  std::string text_;
  int terms_ = 0;
  bool isComplete_ = true;
  bool isExact_ = true;
};

}  // namespace ks::verifier
