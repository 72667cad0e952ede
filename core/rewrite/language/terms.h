/// What patterns, conditions and results share: a rule's variables, and reading its expressions.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "ir/node.h"
#include "syntax/literal.h"
#include "syntax/suggest.h"
#include "syntax/tree.h"

namespace ks::language {

/// The most calls, variables and numbers in one pattern.
inline constexpr size_t kMostParts = 48;
/// How deep the expressions of a rule may nest. Reading and evaluating them recurses.
inline constexpr int kDeepestTerm = 64;

/// The node beneath each part of a pattern. The first is the matched node.
using Match = std::array<Node, kMostParts>;
/// Where in a `Match` each variable is.
using Variables = std::map<std::string, size_t, std::less<>>;

/// An op applied to arguments: `add(x, 1)`, `not(x)`, `cast(x, i32)`.
struct OpCall {
  Op op;
  std::vector<SyntaxNode> arguments;
  std::optional<Scalar> scalar;  ///< The dtype that a cast or a bitcast names.
};

/// Whether a term is a call or `not`. `readOpCall` takes no others.
bool isCall(SyntaxNode term);
Result<OpCall> readOpCall(SyntaxNode term);

/// Whether a term is a number, perhaps negated, or `true`, `false`, `inf` or `nan`.
bool isLiteral(SyntaxNode term);
Result<Literal> readLiteral(SyntaxNode term);

Result<size_t> findVariable(SyntaxNode term, const Variables& variables);
Result<> checkDepth(SyntaxNode term, int depth);
SyntaxNode withoutBrackets(SyntaxNode term);

/// The text of a term on one line, without comments.
std::string oneLine(SyntaxNode term);

}  // namespace ks::language
