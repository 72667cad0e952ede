/// Runs Python at compile time. What it does to arrays is left behind as nodes of a graph.
#pragma once

#include <deque>
#include <set>

#include "frontend/function.h"
#include "frontend/kernel.h"
#include "syntax/tree.h"

namespace ks::frontend {

SyntaxTree parseKernel(SourceFile file);

class Evaluator {
 public:
  explicit Evaluator(KernelOptions options) : options_(std::move(options)) {}
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  [[nodiscard]] const std::shared_ptr<Graph>& graph() const { return graph_; }
  [[nodiscard]] const KernelOptions& options() const { return options_; }

  /// The root of a text's tree, which lives as long as the evaluator. Fails on a syntax error.
  Result<SyntaxNode> parse(SourceFile file);

  /// Does `work`, and turns a refusal into a diagnostic. All that follows must be called from within one.
  Result<> attempt(const std::function<void()>& work);
  /// Does `work` on behalf of a piece of text: a refusal points there, and new nodes get its span.
  Value at(SyntaxNode text, const std::function<Value()>& work);
  [[noreturn]] void refuseAt(SyntaxNode text, const std::string& message, std::string hint = {});

  /// Runs a kernel file's top level. Only this file's text gives nodes their spans.
  void runModule(SyntaxNode module);
  /// Runs one statement outside any function or loop.
  void runStatement(SyntaxNode statement);
  Value evaluate(SyntaxNode expression);

  /// What a function returns, and the text that says so.
  struct Returned {
    Value value;
    SyntaxNode text;
  };
  /// Runs a function's body in the present scope.
  Returned runBody(SyntaxNode function);

  /// From now on, names are bound in a scope inside the present one.
  void enterScope() { scope_ = &scopes_.emplace_back(scope_); }
  void bind(std::string_view name, Value value);
  [[nodiscard]] std::vector<std::string> visibleNames() const;
  /// The names that the top level has assigned to, which `--set` can override.
  [[nodiscard]] const std::set<std::string>& constants() const { return constants_; }

 private:
  struct Scope {
    Scope* outer = nullptr;
    std::map<std::string, Value, std::less<>> names;
    bool isCaptured = false;  ///< By a function that was defined in it.
  };

  /// Where control goes after a statement.
  enum class Flow : uint8_t { Next, Break, Continue, Return };

  void descend(SyntaxNode text);
  void spend(SyntaxNode text, int64_t steps);
  [[noreturn]] void refuseConstruct(SyntaxNode text);

  Value lookUp(SyntaxNode name);
  Value evaluateKind(SyntaxNode expression);
  Value evaluateBinary(SyntaxNode expression);
  Value evaluateComparison(SyntaxNode expression);
  Value evaluateSubscript(SyntaxNode expression);
  Value evaluateSlice(SyntaxNode slice);
  Value evaluateCall(SyntaxNode call);
  Value evaluateCallee(SyntaxNode callee, Values& arguments);
  void appendItem(SyntaxNode item, Values& items);
  bool isTrue(SyntaxNode condition);

  Flow runBlock(SyntaxNode block);
  Flow run(SyntaxNode statement);
  void runSimple(SyntaxNode statement);
  Flow runIf(SyntaxNode statement);
  Flow runFor(SyntaxNode statement);
  void runImport(SyntaxNode statement);
  void runAugmented(SyntaxNode statement);
  void checkTarget(SyntaxNode target);
  void assign(SyntaxNode target, const Value& value, bool mayBeConstant);
  void unpack(SyntaxNode targets, const Value& value, bool mayBeConstant);
  Value constantValue(const std::string& name, const Value& written);
  void define(SyntaxNode definition);
  Value callDefined(SyntaxNode definition, Scope* outer, const Call& call);

  KernelOptions options_;
  std::shared_ptr<Graph> graph_ = std::make_shared<Graph>();
  std::deque<SyntaxTree> trees_;
  const SourceFile* file_ = nullptr;
  std::deque<Function> functions_;
  std::deque<Scope> scopes_{1};  ///< The first is the module's.
  Scope* scope_ = &scopes_.front();
  std::set<std::string> constants_;
  bool inModule_ = false;

  SyntaxNode site_;                ///< What a refusal points at.
  std::vector<SyntaxNode> calls_;  ///< Of the helpers that are running, outermost first.
  Returned returned_;
  NodeId firstWithoutSpan_ = 0;
  int depth_ = 0;
  int64_t steps_ = 0;
};

}  // namespace ks::frontend
