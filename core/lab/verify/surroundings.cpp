#include "lab/verify/surroundings.h"

#include <algorithm>

#include <fmt/format.h>

namespace ks::verifier {
namespace {

/// With FMA and without, and a GPU with every instruction and with none. `host` would vary the verdict.
constexpr std::array kTargets{"x86-64-v3", "x86-64-v2", "sm_80", "vulkan"};

/// The ops of a graph in order, which two results share even if their branches have fresh names.
std::vector<std::pair<Op, int64_t>> outline(Node root) {
  std::vector<std::pair<Op, int64_t>> ops;
  for (const Node node : topologicalOrder(root)) ops.emplace_back(node.op(), node.integer());
  return ops;
}

bool hasScopes(Node root) { return std::ranges::contains(topologicalOrder(root), Op::If, &Node::op); }

bool isAdded(const Rule& rule, const Settings& settings) {
  return std::ranges::any_of(settings.addedRules, [&](const SourceFile& file) {
    return rule.definition.starts_with(file.name + ":");
  });
}

}  // namespace

Surroundings::Surroundings(const Rule& rule, std::span<const Rule> all, const Settings& given) : rule_(rule) {
  for (const bool fastMath : {false, true}) {
    for (const char* target : kTargets)
      settings_.push_back({.target = findTarget(target).value(), .fastMath = fastMath});
    if (given.target) settings_.push_back({.target = given.target, .fastMath = fastMath});
  }
  for (const Rule& other : all) {
    const bool sharesPass =
        other.pass == rule.pass || (rule.pass == "devectorize" && other.pass == "simplify");
    if (!other.apply || !sharesPass || std::ranges::contains(given.disabledRules, other.name)) continue;
    pass_.push_back(&other);
    if (rule.text.empty() && other.required && &other < &rule) earlier_.push_back(&other);
  }
  // As in a lowering, a user's rule sees a node first.
  std::ranges::stable_partition(pass_, [&](const Rule* other) { return isAdded(*other, given); });
}

std::vector<Firing> Surroundings::fire(Node node) const {
  std::vector<Firing> firings;
  for (const Settings& settings : settings_) {
    const auto result = [&](const Rule* rule) {
      return std::ranges::contains(rule->ops, node.op()) ? rule->apply(node, settings).value_or(node) : node;
    };
    if (std::ranges::any_of(earlier_, [&](const Rule* other) { return result(other) != node; })) continue;
    const Node after = result(&rule_);
    const auto isSame = [&](const Firing& known) {
      return known.after == after || (hasScopes(after) && outline(known.after) == outline(after));
    };
    if (after != node && std::ranges::none_of(firings, isSame)) firings.push_back({after, &settings});
  }
  return firings;
}

std::optional<std::string> Surroundings::findLoop(Program program, const Settings& settings,
                                                  bool onlyFiles) const {
  program.settings = settings;
  RuleSet rules = pass_;
  if (onlyFiles) std::erase_if(rules, [](const Rule* rule) { return rule->text.empty(); });
  Trace trace;
  const Result<> swept = Rewriter(program, trace, rules, std::nullopt, {})
                             .sweep(rules, rule_.pass == "rangeify" ? Direction::Down : Direction::Up);
  const bool isNamed = !swept && (swept.error().message + ",").contains(fmt::format(" {},", rule_.name));
  return isNamed ? std::optional(swept.error().message) : std::nullopt;
}

}  // namespace ks::verifier
