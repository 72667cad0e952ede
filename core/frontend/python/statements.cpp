/// Running statements.
#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "frontend/python/choice.h"
#include "frontend/python/evaluator.h"
#include "frontend/python/operators.h"

namespace ks::frontend {
namespace {

std::string pathOf(SyntaxNode dottedName) {
  std::string path;
  for (const SyntaxNode part : dottedName.children())
    path += (path.empty() ? "" : ".") + std::string(part.text());
  return path;
}

}  // namespace

void Evaluator::runModule(SyntaxNode module) {
  file_ = &module.file();
  inModule_ = true;
  for (const SyntaxNode statement : module.children()) runStatement(statement);
  inModule_ = false;
}

void Evaluator::runStatement(SyntaxNode statement) {
  if (run(statement) == Flow::Next) return;
  const SyntaxNode jump = returned_.text;
  refuseAt(jump, fmt::format("`{}` is outside a {}", jump.kind(), jump.is("return") ? "function" : "loop"));
}

Evaluator::Returned Evaluator::runBody(SyntaxNode function) {
  const Fork start = fork();
  Flow flow = runBlock(function.field("body"));
  if (flow == Flow::Next) returned_ = {None(), function.field("name")};
  flow = rejoin(start, Flow::Return, flow);
  if (flow != Flow::Next || jumps_.size() > start.jumps) {
    const SyntaxNode jump = flow != Flow::Next ? returned_.text : jumps_.back().returned.text;
    refuseAt(jump, fmt::format("`{}` is outside a loop", jump.kind()));
  }
  return std::exchange(returned_, {});
}

Evaluator::Flow Evaluator::runBlock(SyntaxNode block) {
  descend(block);
  Flow flow = Flow::Next;
  for (const SyntaxNode statement : block.children()) {
    flow = run(statement);
    if (flow != Flow::Next) break;
  }
  --depth_;
  return flow;
}

Evaluator::Flow Evaluator::run(SyntaxNode statement) {
  spend(statement, 1);
  if (statement.is("if")) return runBranches(statement.fields("branch"));
  if (statement.is("for")) return runFor(statement);
  if (statement.is("return")) {
    const SyntaxNode value = statement.field("value");
    returned_ = {value ? evaluate(value) : Value(), statement};
    return Flow::Return;
  }
  if (statement.is("break") || statement.is("continue")) {
    returned_ = {None(), statement};
    return statement.is("break") ? Flow::Break : Flow::Continue;
  }
  runSimple(statement);
  return Flow::Next;
}

void Evaluator::runSimple(SyntaxNode statement) {
  const std::string_view kind = statement.kind();
  const SyntaxNode text = statement.field("value");
  if (kind == "assignment" || (kind == "declaration" && text)) {
    const Value value = evaluate(text);
    for (const SyntaxNode target : statement.fields(kind == "assignment" ? "target" : "name"))
      assign(target, value, true);
  } else if (kind == "augmented_assignment") {
    runAugmented(statement);
  } else if (kind == "expression_statement") {
    evaluate(text);
  } else if (kind == "function") {
    define(statement);
  } else if (kind == "import" || kind == "import_from") {
    runImport(statement);
  } else if (kind == "assert" && !isTrue(statement.field("condition"))) {
    const SyntaxNode message = statement.field("message");
    refuseAt(statement.field("condition"),
             "the assertion fails" + (message ? ": " + std::string(message.text()) : ""));
  } else if (kind == "unsupported") {
    refuseConstruct(statement.field("keyword"));
  }
}

Evaluator::Flow Evaluator::runFor(SyntaxNode statement) {
  const Value sequence = evaluate(statement.field("items"));
  if (const auto* axis = sequence.as<LoopAxis>()) {
    runLoop(statement, *axis);
    return Flow::Next;
  }
  const Value items = at(statement.field("items"), [&] { return tupleValue(itemsOf(sequence)); });
  const Fork start = fork();
  Flow flow = Flow::Next;
  for (const Value& item : *items.items()) {
    const Fork iteration = fork();
    assign(statement.field("target"), item, false);
    flow = rejoin(iteration, Flow::Continue, runBlock(statement.field("body")));
    if (flow != Flow::Next) break;
  }
  return rejoin(start, Flow::Break, flow);
}

/// Nothing is looked up until it is used, so a file may import what only Python needs.
void Evaluator::runImport(SyntaxNode statement) {
  const bool isFrom = statement.is("import_from");
  const std::string module = isFrom ? pathOf(statement.field("module")) : "";
  if (statement.field("all")) {
    for (const std::string& name : library().namesIn(module))
      bind(name, Imported{fmt::format("{}.{}", module, name)});
  }
  for (const SyntaxNode item : isFrom ? statement.fields("item") : statement.children()) {
    std::string path = pathOf(item.field("path"));
    const SyntaxNode alias = item.field("alias");
    if (!alias) path = path.substr(0, path.find('.'));
    bind(alias ? alias.text() : path, Imported{isFrom ? fmt::format("{}.{}", module, path) : path});
  }
}

void Evaluator::runAugmented(SyntaxNode statement) {
  const SyntaxNode target = statement.field("target");
  checkTarget(target);
  if (target.is("name")) {
    assign(target, changed(statement, evaluate(target)), true);
    return;
  }
  if (!target.is("subscript")) refuseAt(target, "only one name can be changed at a time");
  const Part part = evaluatePart(target);
  const Value old = readPart(part);
  writePart(part, changed(statement, old.is<Tensor>() ? Tensor(old.as<Tensor>()->node()) : old));
}

/// What `+=` or one of its kin makes of `old`.
Value Evaluator::changed(SyntaxNode statement, const Value& old) {
  const Value operand = evaluate(statement.field("value"));
  std::string_view symbol = statement.field("operator").text();
  symbol.remove_suffix(1);
  return at(statement, [&] {
    const auto* array = old.as<Tensor>();
    if (!recorder_ || array == nullptr || !array->isArray()) return augmented(*graph_, symbol, old, operand);
    if (!isNumber(old) || !recorder_->isMadeHere(*array))
      refuse("a whole array cannot be changed inside a loop", "write single elements");
    return binary(*graph_, symbol, old, operand);
  });
}

void Evaluator::checkTarget(SyntaxNode target) {
  site_ = target;
  if (target.is("name") || target.is("subscript") || target.is("tuple") || target.is("list") ||
      target.is("parenthesized")) {
    return;
  }
  refuse("only names, elements and slices can be assigned to", "to compare, write `==`");
}

void Evaluator::assign(SyntaxNode target, const Value& value, bool mayBeConstant) {
  checkTarget(target);
  descend(target);
  if (target.is("parenthesized")) {
    assign(target.field("value"), value, mayBeConstant);
  } else if (target.is("subscript")) {
    writePart(evaluatePart(target), value);
  } else if (target.is("name")) {
    const std::string name(target.text());
    const bool isConstant = mayBeConstant && inModule_ && scope_->outer == nullptr && !recorder_;
    const Value bound = isConstant ? constantValue(name, value) : value;
    at(target, [&] {
      if (const auto* tensor = bound.as<Tensor>())
        recorder_ ? recorder_->suggestName(*tensor, name) : tensor->label(name);
      return None();
    });
    bind(name, bound);
  } else {
    unpack(target, value, mayBeConstant);
  }
  --depth_;
}

void Evaluator::unpack(SyntaxNode targets, const Value& value, bool mayBeConstant) {
  const std::vector<SyntaxNode> names = targets.children();
  Values items = *at(targets, [&] { return tupleValue(itemsOf(value)); }).items();
  const auto star = std::ranges::find(names, "starred", &SyntaxNode::kind);
  if (star != names.end() && items.size() + 1 >= names.size()) {
    const auto first = items.begin() + (star - names.begin());
    const auto last = items.end() - (names.end() - star - 1);
    const Sequence rest(Sequence::Kind::List, Values(first, last));
    items.insert(items.erase(first, last), rest);
  }
  if (items.size() != names.size())
    refuse(fmt::format("cannot assign {} values to {} names", items.size(), names.size()));
  for (auto name = names.begin(); name != names.end(); ++name) {
    assign(name == star ? name->field("value") : *name, items[name - names.begin()], mayBeConstant);
  }
}

/// The value that a constant gets: the one from `--set`, in the kind that the file wrote, or the file's.
Value Evaluator::constantValue(const std::string& name, const Value& written) {
  constants_.insert(name);
  const auto given = options_.values.find(name);
  if (given == options_.values.end()) return written;
  const std::string& text = given->second;
  if (written.is<std::string>() && !text.starts_with('"') && !text.starts_with('\'')) return text;
  const Result<SyntaxNode> parsed = parse({"--set " + name, text});
  const std::vector<SyntaxNode> statements = parsed ? parsed->children() : std::vector<SyntaxNode>();
  if (statements.size() != 1 || !statements[0].is("expression_statement")) {
    refuse(fmt::format("`--set {}={}` does not give a value", name, text),
           fmt::format("write one as in `--set {}={}`", name, repr(written)));
  }
  const Value value = evaluate(statements[0].field("value"));
  return written.is<double>() && value.is<Integer>() ? toReal(value, name) : value;
}

}  // namespace ks::frontend
