#include "rewrite/language/replacement.h"

#include <fmt/format.h>

#include "ir/verify.h"

namespace ks::language {
namespace {

constexpr size_t kMostArguments = 4;

bool makesVector(Op op) { return op == Op::Splat || op == Op::Ramp; }
bool namesLane(Op op) { return op == Op::Extract || op == Op::Insert; }

/// What a number becomes in one place of an op whose main sources have the dtype `operands`.
DType dtypeOfSource(Op op, size_t position, DType operands) {
  if (op == Op::Where && position == 0) return operands.withScalar(Scalar::Bool);
  if (!namesLane(op) || position == 0) return operands;
  return position == 1 ? kIndex : operands.element();
}

/// `log2` is a function of integer constants, and an op on floats. The one argument of such a call, or none.
SyntaxNode argumentOfLog2(SyntaxNode term) {
  if (!term.is("call") || term.field("function").text() != "log2") return {};
  const std::vector<SyntaxNode> arguments = term.fields("argument");
  return arguments.size() == 1 ? withoutBrackets(arguments[0]) : SyntaxNode();
}

bool callsOp(SyntaxNode term) {
  for (SyntaxNode inner = argumentOfLog2(term); inner; inner = argumentOfLog2(term)) term = inner;
  return isCall(term) && !Formula::callsFunction(term);
}

}  // namespace

Result<Replacement> Replacement::read(SyntaxNode term, const Variables& variables, int depth) {
  KS_TRY(checkDepth(term, depth));
  term = withoutBrackets(term);
  Replacement part;
  if (isLiteral(term)) {
    KS_TRY(readLiteral(term).transform([&](Literal number) { part.number_ = number; }));
    part.reason_ = fmt::format("`{}` does not fit the dtype that the result needs", oneLine(term));
  } else if (term.is("identifier")) {
    KS_TRY(findVariable(term, variables).transform([&](size_t variable) { part.variable_ = variable; }));
  } else if (callsOp(term)) {
    KS_TRY(part.readCall(term, variables, depth));
    part.reason_ = fmt::format("`{}` would be ill typed", oneLine(term));
  } else {
    KS_TRY(Formula::read(term, Formula::Type::Number, variables, depth).transform([&](Formula formula) {
      part.formula_ = std::move(formula);
    }));
    if (argumentOfLog2(term)) KS_TRY(part.readCall(term, variables, depth));
    part.reason_ =
        fmt::format("`{}` is unknown, or does not fit the dtype that the result needs", oneLine(term));
  }
  return part;
}

Result<> Replacement::readCall(SyntaxNode term, const Variables& variables, int depth) {
  const Result<OpCall> call = readOpCall(term);
  if (!call) return std::unexpected(call.error());
  op_ = call->op;
  scalar_ = call->scalar;
  for (const SyntaxNode argument : call->arguments) {
    KS_TRY(read(argument, variables, depth + 1).transform([&](Replacement part) {
      arguments_.push_back(std::move(part));
    }));
  }
  return {};
}

bool Replacement::isOp(const Match& match) const {
  return op_ != Op::Const && (!formula_ || operandDType(match).value_or(kIndex).isFloat());
}

std::optional<DType> Replacement::operandDType(const Match& match) const {
  if (namesLane(op_)) return arguments_[0].ownDType(match);
  if (isPackedDot(op_)) return arguments_.back().ownDType(match);
  for (size_t i = op_ == Op::Where ? 1 : 0; i < arguments_.size(); ++i) {
    if (const std::optional<DType> dtype = arguments_[i].ownDType(match)) return dtype;
  }
  return std::nullopt;
}

DType Replacement::resultDType(DType operands, const Match& match) const {
  const DType matched = match[0].dtype();
  if (op_ == Op::Cast || op_ == Op::Bitcast) return operands.withScalar(scalar_.value_or(matched.scalar));
  if (op_ == Op::Extract) return operands.element();
  if (makesVector(op_)) return operands.withLanes(matched.lanes);
  return isComparison(op_) ? operands.withScalar(Scalar::Bool) : operands;
}

std::optional<DType> Replacement::ownDType(const Match& match) const {
  if (variable_) return match[*variable_].dtype();
  if (const std::optional<DType> operands = operandDType(match)) {
    return formula_ && !operands->isFloat() ? std::nullopt : std::optional(resultDType(*operands, match));
  }
  const bool choosesDType = op_ == Op::Cast || op_ == Op::Bitcast || isComparison(op_);
  return choosesDType ? std::optional(resultDType(match[0].dtype(), match)) : std::nullopt;
}

Rewrite Replacement::build(const Context& context, DType wanted) const {
  const auto& [match, settings, standIn] = context;
  if (variable_) return match[*variable_];
  if (isOp(match)) return buildCall(context, wanted);
  if (formula_ && standIn) return standIn(*formula_, wanted);
  std::optional<int64_t> number;
  if (number_) number = number_->nearestIn(wanted);
  if (const auto value = formula_ ? formula_->evaluate(match, settings) : std::nullopt) {
    number = Literal(*value).exactlyIn(wanted);
  }
  if (!number) return decline(reason_);
  return match[0].graph().make(Op::Const, wanted, {}, {*number});
}

Rewrite Replacement::buildCall(const Context& context, DType wanted) const {
  const Match& match = context.match;
  if (isComparison(op_)) wanted = match[0].dtype();
  const DType operands = operandDType(match).value_or(makesVector(op_) ? wanted.element() : wanted);
  std::array<Node, kMostArguments> built;
  for (size_t i = 0; i < arguments_.size(); ++i) {
    const Rewrite source = arguments_[i].build(context, dtypeOfSource(op_, i, operands));
    if (!source) return source;
    built[i] = *source;
  }
  const Nodes sources(built.data(), arguments_.size());
  const DType dtype = resultDType(operands, match);
  if (!checkNode(op_, dtype, sources)) return decline(reason_);
  return match[0].graph().make(op_, dtype, sources);
}

}  // namespace ks::language
