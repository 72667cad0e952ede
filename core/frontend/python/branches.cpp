/// Conditions. Inside a `ks.` loop one may depend on data: then both ways are taken, each under a gate that
/// its stores obey, and where they meet again each variable chooses between its two values.
#include <utility>

#include <fmt/format.h>

#include "frontend/loops/element.h"
#include "frontend/numpy/conversion.h"
#include "frontend/python/choice.h"
#include "frontend/python/evaluator.h"
#include "ir/build.h"

namespace ks::frontend {
namespace {

Node negated(Node condition) { return apply(Op::Not, {condition}); }

Value oneSided(const std::string& name) {
  return Unknown{fmt::format("`{}` is not a number on both sides of a condition on data", name),
                 "give it a number before the `if`; data cannot choose between arrays"};
}

Value chosen(Node condition, const Value& a, const Value& b) {
  if (std::optional<Value> value = chooseBetween(condition, a, b)) return std::move(*value);
  refuse(fmt::format("data cannot choose between {} and {}", kindOf(a), kindOf(b)),
         "a condition on data chooses between numbers");
}

}  // namespace

Node Evaluator::dataCondition(const Value& value) {
  if (!recorder_ || !isNumber(value)) return {};
  const auto* size = value.as<Size>();
  const bool isKnown = size != nullptr ? atMost(1, size->sum) : !plain(value).is<Tensor>();
  return isKnown ? Node() : asScalar(toArray(*graph_, value, kBool));
}

Value Evaluator::evaluateIf(Node condition, const std::function<Value()>& work) {
  const Node gate = recorder_->gate();
  recorder_->setGate(narrowed(gate, condition));
  Value value = work();
  recorder_->setGate(gate);
  return value;
}

Value Evaluator::choose(SyntaxNode text, const Value& test, const std::function<Value()>& ifTrue,
                        const std::function<Value()>& ifFalse) {
  site_ = text;
  const Node condition = dataCondition(test);
  if (!condition) return toBool(test) ? ifTrue() : ifFalse();
  const Value first = evaluateIf(condition, ifTrue);
  const Value second = evaluateIf(negated(condition), ifFalse);
  return at(text, [&] { return chosen(condition, first, second); });
}

Evaluator::Flow Evaluator::runBranches(std::span<const SyntaxNode> branches) {
  for (; !branches.empty(); branches = branches.subspan(1)) {
    const SyntaxNode text = branches[0].field("condition");
    const Value test = text ? evaluate(text) : Value(true);
    if (text) site_ = text;
    if (const Node condition = dataCondition(test)) return runBothWays(condition, branches);
    if (toBool(test)) return runBlock(branches[0].field("body"));
  }
  return Flow::Next;
}

Evaluator::Flow Evaluator::runBothWays(Node condition, std::span<const SyntaxNode> branches) {
  const Fork start = fork();
  const Names before = scope_->names;
  descend(branches[0]);
  recorder_->setGate(narrowed(start.gate, condition));
  const Flow first = runBlock(branches[0].field("body"));
  Path taken = present(first);

  resume({.gate = narrowed(start.gate, negated(condition)), .names = before});
  const Flow second = runBranches(branches.subspan(1));
  --depth_;
  site_ = branches[0].field("condition");
  if (first != Flow::Next) {
    jumps_.push_back(std::move(taken));
    return second;
  }
  if (second == Flow::Next) {
    merge(taken, condition);
    if (jumps_.size() == start.jumps) recorder_->setGate(start.gate);
  } else {
    jumps_.push_back(present(second));
    resume(std::move(taken));
  }
  return Flow::Next;
}

Evaluator::Fork Evaluator::fork() const { return {jumps_.size(), recorder_ ? recorder_->gate() : Node()}; }

Evaluator::Path Evaluator::present(Flow flow) const {
  return {flow, recorder_->gate(), scope_->names, returned_};
}

void Evaluator::resume(Path path) {
  recorder_->setGate(path.gate);
  scope_->names = std::move(path.names);
  returned_ = std::move(path.returned);
}

void Evaluator::merge(const Path& other, Node condition) {
  recorder_->setGate(apply(Op::Or, {recorder_->gate(), other.gate}));
  if (other.flow == Flow::Return) {
    site_ = other.returned.text;
    returned_.value = chosen(condition, other.returned.value, returned_.value);
  }
  for (const auto& [name, value] : other.names) scope_->names.try_emplace(name, oneSided(name));
  for (auto& [name, value] : scope_->names) {
    const auto found = other.names.find(name);
    std::optional<Value> either;
    if (found != other.names.end()) either = chooseBetween(condition, found->second, value);
    value = either ? std::move(*either) : oneSided(name);
  }
}

Evaluator::Flow Evaluator::rejoin(const Fork& start, Flow kind, Flow flow) {
  if (flow == kind) flow = Flow::Next;
  if (jumps_.size() == start.jumps) return flow;
  std::vector<Path> pending(jumps_.begin() + static_cast<ptrdiff_t>(start.jumps), jumps_.end());
  jumps_.resize(start.jumps);
  for (Path& path : pending) {
    if (path.flow != kind) {
      jumps_.push_back(std::move(path));
    } else if (flow == Flow::Next) {
      merge(path, path.gate);
    } else {
      jumps_.push_back(present(std::exchange(flow, Flow::Next)));
      resume(std::move(path));
    }
  }
  if (flow == Flow::Next && jumps_.size() == start.jumps) recorder_->setGate(start.gate);
  return flow;
}

}  // namespace ks::frontend
