/// The right side of a rule: how to build the new node from a match.
#pragma once

#include "rewrite/language/formula.h"
#include "rewrite/rule.h"

namespace ks::language {

class Replacement {
 public:
  struct Context {
    const Match& match;
    const Settings& settings;
    /// For a proof: makes a node that stands for a formula, whatever its value.
    std::function<Node(const Formula&, DType)> standIn;
  };

  static Result<Replacement> read(SyntaxNode term, const Variables& variables, int depth = 0);

  /// Declines where a part would be ill typed. A number with no sibling to go by gets the dtype `wanted`.
  [[nodiscard]] Rewrite build(const Context& context, DType wanted) const;

 private:
  Result<> readCall(SyntaxNode term, const Variables& variables, int depth);

  [[nodiscard]] bool isOp(const Match& match) const;
  /// The dtype that this has wherever it stands. None if it is made of numbers alone.
  [[nodiscard]] std::optional<DType> ownDType(const Match& match) const;
  [[nodiscard]] std::optional<DType> operandDType(const Match& match) const;
  [[nodiscard]] DType resultDType(DType operands, const Match& match) const;
  [[nodiscard]] Rewrite buildCall(const Context& context, DType wanted) const;

  // It is a variable, a number, a formula or else a call. `log2(x)` is read both as a formula and as a call.
  std::optional<size_t> variable_;
  std::optional<Literal> number_;
  std::optional<Formula> formula_;
  Op op_ = Op::Const;
  std::optional<Scalar> scalar_;
  std::vector<Replacement> arguments_;
  std::string reason_;  ///< Why the rule declines if this part cannot be built.
};

}  // namespace ks::language
