/// Comprehensions, which are unrolled like `for`. A generator is made at once, as a list.
#include <algorithm>

#include "frontend/python/evaluator.h"
#include "frontend/python/operators.h"

namespace ks::frontend {

Value Evaluator::evaluateComprehension(SyntaxNode comprehension) {
  Scope* outer = scope_;
  enterScope();
  Sequence list(Sequence::Kind::List, {});
  collect(comprehension.field("value"), comprehension.fields("clause"), list);
  leaveScope(outer);
  return list;
}

void Evaluator::collect(SyntaxNode item, std::span<const SyntaxNode> clauses, Sequence& list) {
  if (clauses.empty()) {
    const Value value = evaluate(item);
    site_ = item;
    list.splice(std::ssize(list.items()), 0, {value});
    return;
  }
  const SyntaxNode clause = clauses[0];
  descend(clause);
  const Value sequence = evaluate(clause.field("items"));
  if (sequence.is<LoopAxis>())
    refuseAt(clause.field("items"), "a comprehension is unrolled, so it cannot go through this loop",
             "write `range`, or a `for` statement");
  const Value items = at(clause.field("items"), [&] { return tupleValue(itemsOf(sequence)); });
  const std::vector<SyntaxNode> conditions = clause.fields("condition");
  for (const Value& value : *items.items()) {
    assign(clause.field("target"), value, false);
    if (std::ranges::all_of(conditions, [&](SyntaxNode condition) { return isTrue(condition); }))
      collect(item, clauses.subspan(1), list);
  }
  --depth_;
}

}  // namespace ks::frontend
