#include "rewrite/language/pattern.h"

#include <fmt/format.h>

namespace ks::language {

Result<Pattern> Pattern::read(SyntaxNode term) {
  if (!isCall(withoutBrackets(term))) {
    return term.fail("a pattern starts with an op", "write ops as calls, as in add(x, 0)");
  }
  Pattern pattern;
  KS_TRY(pattern.addPart(term, {}));
  return pattern;
}

Result<> Pattern::addPart(SyntaxNode term, std::string_view within) {
  term = withoutBrackets(term);
  const size_t position = parts_.size();
  if (position == kMostParts) {
    return term.fail(fmt::format("a pattern may have at most {} parts", kMostParts), "split the rule in two");
  }
  Part& part = parts_.emplace_back();
  part.reason = within.empty() ? fmt::format("the node does not match `{}`", oneLine(term))
                               : fmt::format("`{}` does not match in `{}`", oneLine(term), within);
  if (isCall(term)) return addCall(term, position);
  if (isLiteral(term)) {
    const Result<Literal> number = readLiteral(term);
    if (!number) return std::unexpected(number.error());
    part.kind = Part::Kind::Number;
    part.number = *number;
    return {};
  }
  if (!term.is("identifier")) {
    return term.fail("a pattern has no operators", "write ops as calls, as in add(x, neg(y))");
  }
  if (term.text() == "_") return {};
  if (const auto [bound, isNew] = variables_.emplace(term.text(), position); !isNew) {
    part.kind = Part::Kind::Repeat;
    part.first = bound->second;
    part.reason = fmt::format("`{}` would stand for two different nodes", term.text());
  }
  return {};
}

Result<> Pattern::addCall(SyntaxNode term, size_t position) {
  const Result<OpCall> call = readOpCall(term);
  if (!call) return std::unexpected(call.error());
  parts_[position].kind = Part::Kind::Call;
  parts_[position].op = call->op;
  parts_[position].scalar = call->scalar;
  for (const SyntaxNode argument : call->arguments) {
    parts_[position].sources.push_back(parts_.size());
    KS_TRY(addPart(argument, oneLine(term)));
  }
  return {};
}

bool Pattern::Part::fits(Node node, const Match& match) const {
  switch (kind) {
    case Kind::Call: return node.is(op) && (!scalar || node.dtype().scalar == scalar);
    case Kind::Number:
      return node.is(Op::Const) && number && number->exactlyIn(node.dtype()) == node.integer();
    case Kind::Repeat: return node == match[first];
    default: return true;
  }
}

}  // namespace ks::language
