/// The passes `fuse` and `schedule`: each works out a plan, and then makes a step of each of its actions.

#include <algorithm>

#include "passes/passes.h"
#include "passes/warps.h"
#include "passes/workgroups.h"
#include "schedule/defaults.h"
#include "schedule/reasons.h"

namespace ks {
namespace {

using Actions = std::span<const Action>;

Rule ruleFor(const VerbInfo& verb) {
  // These can change the order of a reduction's terms.
  const bool reorders = verb.verb == Verb::Reorder || verb.verb == Verb::Merge || verb.verb == Verb::Factor ||
                        verb.verb == Verb::Carry;
  return {.name = std::string(verb.name),
          .comment = std::string(verb.help),
          .exactness = reorders ? Exactness::Reordering : Exactness::Exact,
          .required = true};
}

Result<std::vector<Action>> userActions(const Rewriter& rewriter) {
  const auto& schedule = rewriter.program().settings.schedule;
  return schedule ? parseSchedule(*schedule) : std::vector<Action>();
}

/// Why each action of a plan makes a kernel, if it does. The first `given` are the user's.
std::vector<std::string> reasonsFor(const Plan& plan, size_t given, const Rewriter& rewriter) {
  const bool isDefault = !rewriter.program().settings.schedule;
  const Names known = namesOf(Survey(rewriter.root()).stages());
  std::vector<std::string> reasons;
  for (const auto& [action, change] : plan.entries()) {
    if (action.verb != Verb::Cut) {
      reasons.emplace_back();
    } else if (isDefault) {
      const bool isNew = !std::ranges::contains(known, change.after.name());
      reasons.push_back(explainCut(Survey(change.root), change.after, isNew, plan.target()));
    } else {
      reasons.emplace_back(reasons.size() < given ? "the schedule says so"
                                                  : "the schedule gives it no other place");
    }
  }
  return reasons;
}

/// Makes the steps. Returns the actions that the step limit left over.
std::vector<Action> carryOut(Rewriter& rewriter, const Plan& plan, size_t given) {
  std::vector<std::string> reasons = reasonsFor(plan, given, rewriter);
  std::vector<Action> left;
  for (size_t i = 0; i < reasons.size(); ++i) {
    const auto& [action, change] = plan.entries()[i];
    if (rewriter.record(rewriter.rule(info(action.verb).name), change.before, change.after, action.text(),
                        std::move(reasons[i]))) {
      rewriter.program().root = change.root;
    } else {
      left.push_back(action);
    }
  }
  return left;
}

/// The values that a schedule has plans for, which fusion must leave alone.
std::set<std::string, std::less<>> valuesNamedIn(Actions actions, const Survey& survey) {
  std::set<std::string, std::less<>> values;
  for (const Action& action : actions) {
    Names names = action.operands;
    names.push_back(action.at);
    for (const std::string& name : names) {
      values.insert(name);
      const auto axis = survey.axis(name);
      if (axis && survey.nest().closer(*axis).is(Op::Stage))
        values.emplace(survey.nest().closer(*axis).name());
    }
  }
  return values;
}

}  // namespace

std::vector<Rule> fuseRules() {
  std::vector<Rule> rules = warpFittingRules();
  rules.append_range(std::array{cutValuesRule(), ruleFor(info(Verb::Inline))});
  return rules;
}

std::vector<Rule> scheduleRules() {
  std::vector<Rule> rules = workgroupRules();
  for (const VerbInfo& verb : allVerbs()) {
    if (verb.verb != Verb::Inline) rules.push_back(ruleFor(verb));
  }
  return rules;
}

Result<> fuse(Rewriter& rewriter) {
  KS_TRY(fitWarps(rewriter));
  cutValuesOfLoops(rewriter);
  if (rewriter.stopped()) return {};
  const auto actions = userActions(rewriter);
  if (!actions) return std::unexpected(actions.error());
  const auto rest =
      std::ranges::find_if(*actions, [](const Action& action) { return action.verb != Verb::Inline; });
  Plan plan(rewriter.root(), rewriter.target());
  KS_TRY(checkLoops(plan.survey(), rewriter.target()));
  for (const Action& action : Actions(actions->begin(), rest)) KS_TRY(plan.attempt(action));
  planFusion(plan, valuesNamedIn({rest, actions->end()}, plan.survey()));
  std::vector<Action> left = carryOut(rewriter, plan, rest - actions->begin());

  auto& schedule = rewriter.program().settings.schedule;
  if (!schedule) return {};
  if (left.empty() && rest != actions->end() && rest->place) {
    // Blanks in the place of what is done, so that messages still point at the right column.
    const uint32_t start = schedule->place ? schedule->place->span.begin : 0;
    std::fill_n(schedule->text.begin(),
                std::min<size_t>(rest->place->span.begin - start, schedule->text.size()), ' ');
    return {};
  }
  left.insert(left.end(), rest, actions->end());
  schedule = ScheduleText{printSchedule(left)};
  return {};
}

Result<> schedule(Rewriter& rewriter) {
  KS_TRY(fitWorkgroups(rewriter));
  if (rewriter.stopped()) return {};
  const auto actions = userActions(rewriter);
  if (!actions) return std::unexpected(actions.error());
  auto& text = rewriter.program().settings.schedule;
  Plan plan(rewriter.root(), rewriter.target());
  KS_TRY(checkLoops(plan.survey(), rewriter.target()));
  for (const Action& action : *actions) KS_TRY(plan.attempt(action));
  if (!text) {
    (rewriter.target().isGpu() ? planForGpu : planForCpu)(plan);
    planWrittenOut(plan);
  }
  for (const std::string& name : namesOf(plan.survey().stages())) {
    const Node stage = plan.value(name);
    if (stage.space() == Space::Undecided && stage.openRanges().empty()) plan.add({Verb::Cut, {name}});
  }
  const std::vector<Action> left = carryOut(rewriter, plan, actions->size());
  // Until the first action is done, the schedule stays as it was given: a default one suits any target.
  if (left.size() < plan.entries().size()) text = ScheduleText{printSchedule(left)};
  return {};
}

}  // namespace ks
