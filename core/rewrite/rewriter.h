/// The one hook through which every change to a graph goes, and the sweep that applies rules with it.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "ir/walk.h"
#include "rewrite/trace.h"

namespace ks {

using RuleSet = std::vector<const Rule*>;

enum class Direction : uint8_t {
  Up,    ///< Sources first: a rule sees sources that no rule wants to change any more.
  Down,  ///< Readers first: for rules that push something towards the inputs.
};

/// Makes `parent` an origin of the nodes made since `firstNew` that are not copies of others.
void inheritOrigins(Node parent, NodeId firstNew);

class Rewriter {
 public:
  /// `rules` are all that are enabled, in any pass. They must outlive the trace.
  Rewriter(Program& program, Trace& trace, RuleSet rules, std::optional<size_t> stepLimit,
           std::set<size_t> skippedSteps);

  [[nodiscard]] Program& program() const { return program_; }
  [[nodiscard]] Node root() const { return program_.root; }
  [[nodiscard]] const Target& target() const { return *program_.settings.target; }

  /// True once a step was refused because of the step limit. A pass should then return.
  [[nodiscard]] bool stopped() const { return stopped_; }
  /// The rule that was tried last, for the report of a broken invariant.
  [[nodiscard]] const Rule* currentRule() const { return current_; }

  /// The enabled rules of some passes, or those with some names.
  [[nodiscard]] RuleSet rulesOf(std::initializer_list<std::string_view> passes) const;
  [[nodiscard]] RuleSet rulesNamed(std::initializer_list<std::string_view> names) const;
  /// A required rule.
  [[nodiscard]] const Rule& rule(std::string_view name) const;

  /// The hook. True if the step from `before` to `after` may be made, and then it is in the trace.
  bool record(const Rule& rule, Node before, Node after, std::string detail = {}, std::string reason = {});

  /// Applies the rules, and again to what they give, until none fits anywhere.
  Result<> sweep(const RuleSet& rules, Direction direction = Direction::Up);

  /// Offers each node once, sources first, to a rule that its pass applies. `offer` gets the node as
  /// it was before this call and as it is now.
  void offerEach(const Rule& rule, const std::function<Rewrite(Node original, Node current)>& offer);

 private:
  Node attempt(const Rule& rule, Node node, const std::function<Rewrite()>& make);

  Program& program_;
  Trace& trace_;
  RuleSet rules_;
  std::optional<size_t> stepLimit_;
  std::set<size_t> skippedSteps_;
  std::set<std::pair<const Rule*, NodeId>> skipped_;
  std::vector<bool> reachesAtomic_;  ///< By id: whether there is an atomic beneath.
  NodeMap<char> simplest_;           ///< The nodes that every rule of `simplify` has declined.
  const Rule* current_ = nullptr;
  bool stopped_ = false;
};

}  // namespace ks
