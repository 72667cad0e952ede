#include "schedule/plan.h"

#include <fmt/format.h>

#include "rewrite/rewriter.h"

namespace ks {
namespace {

Node known(const Result<Node>& found) {
  if (!found) throw InternalError("a default schedule names what exists, but " + found.error().message);
  return *found;
}

}  // namespace

Result<> Plan::attempt(const Action& action) {
  const auto refuse = [&](Diagnostic why) {
    why.message = fmt::format("cannot {}: {}", action.text(), why.message);
    why.place = action.place;
    return std::unexpected(std::move(why));
  };
  const NodeId firstNew = survey_->root().graph().size();
  const bool movesValue = action.verb <= Verb::Pack || action.verb == Verb::Factor;
  auto change = movesValue ? placeValue(*survey_, action) : changeLoops(*survey_, action);
  if (!change) return refuse(change.error());
  auto next = std::make_unique<Survey>(change->root);
  if (const auto legal = checkLoops(*next, target_); !legal) return refuse(legal.error());
  inheritOrigins(change->before, firstNew);
  survey_ = std::move(next);
  entries_.push_back({action, std::move(*change)});
  return {};
}

std::string Plan::add(const Action& action) {
  if (const auto done = attempt(action); !done)
    throw InternalError("the default schedule is legal, but " + done.error().message);
  return entries_.back().change.made;
}

Node Plan::value(std::string_view name) const { return known(survey_->value(name)); }
Node Plan::axis(std::string_view name) const { return known(survey_->axis(name)); }

Names namesOf(Nodes nodes) {
  Names names;
  for (const Node node : nodes) names.emplace_back(node.name());
  return names;
}

}  // namespace ks
