#include "frontend/session.h"

#include <algorithm>
#include <ranges>

#include "frontend/python/operators.h"
#include "frontend/signature.h"

namespace ks {
namespace frontend {
namespace {

constexpr std::string_view kLineName = "<repl>";

bool holdsArray(const Value& value) {
  return value.is<Tensor>() || (value.items() != nullptr && std::ranges::any_of(*value.items(), holdsArray));
}

/// The state that a session's file and lines leave behind.
class Replay {
 public:
  explicit Replay(const Session& session)
      : evaluator_(session.options),
        signature_(evaluator_, session.file ? lowestSizes(*session.file, session.options) : Sizes()) {}

  Result<> load(const Session& session) {
    if (session.file) KS_TRY(loadFile(*session.file));
    for (const std::string& line : session.lines) std::ignore = read(line);
    return {};
  }

  Result<Reply> read(std::string_view line) {
    const Result<SyntaxNode> module = evaluator_.parse({std::string(kLineName), std::string(line)});
    KS_TRY(module);
    Reply reply;
    Node sink;
    KS_TRY(evaluator_.attempt([&] {
      Evaluator::Returned last;
      for (const SyntaxNode statement : module->children()) {
        last = {run(statement), statement};
        reply.defines |= !statement.is("expression_statement");
      }
      if (holdsArray(last.value)) {
        sink = signature_.sinkOf(
            {last.value.items() != nullptr ? tupleValue(*last.value.items()) : last.value, last.text});
      } else if (!last.value.is<None>()) {
        reply.text = repr(last.value);
      }
    }));
    if (!sink) return reply;
    Result<Program> program = signature_.program("repl", sink);
    KS_TRY(program);
    dropUnused(*program);
    reply.program = std::move(*program);
    return reply;
  }

  /// The names that can follow `owner.`, or all in scope if there is no owner.
  std::vector<std::string> namesAfter(std::string_view owner) {
    if (owner.empty()) return evaluator_.visibleNames();
    std::vector<std::string> names;
    const Result<SyntaxNode> module = evaluator_.parse({std::string(kLineName), std::string(owner)});
    if (!module) return names;
    std::ignore = evaluator_.attempt([&] {
      for (const SyntaxNode statement : module->children()) names = attributeNames(run(statement));
    });
    return names;
  }

 private:
  Result<> loadFile(const SourceFile& file) {
    const Result<SyntaxNode> module = evaluator_.parse(file);
    KS_TRY(module);
    KS_TRY(evaluator_.attempt([&] { evaluator_.runModule(*module); }));
    if (findKernels(*module).empty()) return {};
    const Result<SyntaxNode> kernel = chooseKernel(*module, evaluator_.options().kernel);
    KS_TRY(kernel);
    return evaluator_.attempt([&] { signature_.enter(*kernel); });
  }

  Value run(SyntaxNode statement) {
    if (statement.is("expression_statement")) return evaluator_.evaluate(statement.field("value"));
    if (statement.is("declaration")) {
      evaluator_.bind(statement.field("name").text(), signature_.declare(statement));
    } else {
      evaluator_.runStatement(statement);
    }
    return None();
  }

  /// An input stays if the program reads it, or may learn a run-time size from it.
  static void dropUnused(Program& program) {
    std::vector<Node> used = topologicalOrder(program.root);
    const auto isUsed = [&](Node node) { return std::ranges::contains(used, node); };
    std::erase_if(program.inputs, [&](const Input& input) {
      const auto bindsSize = [&](Node extent) { return extent.is(Op::DefineVar) && isUsed(extent); };
      return !isUsed(input.param) && std::ranges::none_of(input.param.shape().sources(), bindsSize);
    });
  }

  Evaluator evaluator_;
  Signature signature_;
};

}  // namespace
}  // namespace frontend

Result<Reply> readLine(const Session& session, std::string_view line) {
  frontend::Replay replay(session);
  KS_TRY(replay.load(session));
  return replay.read(line);
}

bool isIncomplete(std::string_view text) {
  const SyntaxTree tree = frontend::parseKernel({.text = std::string(text)});
  int brackets = 0;
  bool opensBlock = false;
  for (const SyntaxNode token : tree.root().tokens()) {
    const auto [begin, end] = token.span();
    if (begin == end) continue;
    const std::string_view rest = text.substr(begin);
    // Three quotes that are never closed are read as an empty string and a stray quote.
    if (token.text().size() == 2 && (rest.starts_with(R"(""")") || rest.starts_with("'''"))) return true;
    if (token.is("(") || token.is("[") || token.is("{")) ++brackets;
    if (token.is(")") || token.is("]") || token.is("}")) --brackets;
    const size_t next = rest.find_first_not_of(" \t\r", 1);
    const bool endsLine = next == std::string_view::npos || rest[next] == '\n' || rest[next] == '#';
    opensBlock |= token.is(":") && brackets == 0 && endsLine;
  }
  const size_t lastBreak = text.rfind('\n');
  const bool endsEmpty = lastBreak != std::string_view::npos &&
                         text.find_first_not_of(" \t\r\n", lastBreak) == std::string_view::npos;
  return brackets > 0 || text.ends_with('\\') || (opensBlock && !endsEmpty);
}

std::vector<std::string> completions(const Session& session, std::string_view word) {
  frontend::Replay replay(session);
  std::ignore = replay.load(session);  // What a broken file defined before its error is still of use.
  const size_t start = word.rfind('.') + 1;
  std::set<std::string> words;
  for (const std::string& name : replay.namesAfter(word.substr(0, std::max<size_t>(start, 1) - 1))) {
    if (name.starts_with(word.substr(start))) words.insert(std::string(word.substr(0, start)) + name);
  }
  return {words.begin(), words.end()};
}

}  // namespace ks
