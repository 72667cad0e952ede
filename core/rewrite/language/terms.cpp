#include "rewrite/language/terms.h"

#include <ranges>

#include <fmt/ranges.h>

namespace ks::language {
namespace {

/// The others have shapes, names or effects, which a rule has no words for.
bool isAllowed(Op op) {
  return isElementwise(op) || op == Op::Splat || op == Op::Ramp || op == Op::Extract || op == Op::Insert;
}

Result<Op> readOp(SyntaxNode name) {
  const std::optional<Op> op = parseOp(name.text());
  if (op && isAllowed(*op)) return *op;
  if (op) {
    return name.fail(
        fmt::format("a rule cannot use the op '{}'", name.text()),
        "rules use the elementwise ops, splat, ramp, extract and insert; a variable matches any other node");
  }
  std::vector<std::string> names;
  for (const OpInfo& row : allOps()) {
    if (isAllowed(row.op)) names.emplace_back(row.name);
  }
  return name.fail(fmt::format("there is no op '{}'", name.text()),
                   suggest(name.text(), names, "the ops are"));
}

Result<Scalar> readScalar(SyntaxNode name) {
  const std::optional<DType> dtype = parseDType(name.text());
  if (dtype && !dtype->isVoid() && !dtype->isVector()) return dtype->scalar;
  return name.fail(fmt::format("'{}' is not a scalar dtype", oneLine(name)), "write one like i32 or f32");
}

bool isNegation(SyntaxNode term) { return term.is("unary") && term.field("operator").is("-"); }

}  // namespace

bool isCall(SyntaxNode term) { return term.is("call") || (term.is("unary") && !isNegation(term)); }

Result<OpCall> readOpCall(SyntaxNode term) {
  const Result<Op> op = term.is("call") ? readOp(term.field("function")) : Op::Not;
  if (!op) return std::unexpected(op.error());
  OpCall call{*op, term.fields("argument")};
  if ((*op == Op::Cast || *op == Op::Bitcast) && call.arguments.size() == 2) {
    const Result<Scalar> scalar = readScalar(call.arguments.back());
    if (!scalar) return std::unexpected(scalar.error());
    call.scalar = *scalar;
    call.arguments.pop_back();
  }
  const OpInfo& row = info(*op);
  if (std::ssize(call.arguments) == row.minSources) return call;
  return term.fail(fmt::format("{} takes {} source{}, not {}", row.name, row.minSources,
                               row.minSources == 1 ? "" : "s", call.arguments.size()),
                   fmt::format("write {}({})", row.name, row.sources));
}

bool isLiteral(SyntaxNode term) {
  const SyntaxNode atom = isNegation(term) ? term.field("argument") : term;
  return atom.is("number") || (atom.is("identifier") && Literal::parse(atom.text()));
}

Result<Literal> readLiteral(SyntaxNode term) {
  const std::string text =
      isNegation(term) ? fmt::format("-{}", term.field("argument").text()) : oneLine(term);
  if (const std::optional<Literal> literal = Literal::parse(text)) return *literal;
  return term.fail(fmt::format("no dtype holds {}", text));
}

Result<size_t> findVariable(SyntaxNode term, const Variables& variables) {
  if (const auto found = variables.find(term.text()); found != variables.end()) return found->second;
  const std::vector<std::string> names(std::from_range, std::views::keys(variables));
  return term.fail(fmt::format("'{}' is not a variable of the pattern", oneLine(term)),
                   names.empty() ? "name a part of the pattern, as in add(x, 0)"
                                 : suggest(term.text(), names, "its variables are"));
}

Result<> checkDepth(SyntaxNode term, int depth) {
  if (depth < kDeepestTerm) return {};
  return term.fail(fmt::format("this is nested more than {} deep", kDeepestTerm), "split the rule in two");
}

SyntaxNode withoutBrackets(SyntaxNode term) {
  while (term.is("brackets")) term = term.field("inner");
  return term;
}

std::string oneLine(SyntaxNode term) {
  std::string text;
  uint32_t end = term.span().begin;
  for (const SyntaxNode token : term.tokens()) {
    if (token.is("comment")) continue;
    if (token.span().begin > end) text += ' ';
    text += token.text();
    end = token.span().end;
  }
  return text;
}

}  // namespace ks::language
