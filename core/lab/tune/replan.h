/// The default schedule with some of its decisions taken another way.
#pragma once

#include "schedule/plan.h"

namespace ks::tuning {

struct Replanned {
  std::string schedule;
  /// Those that the planner met, and then those about the target. Planning for a machine with more registers
  /// or a smaller cache changes all that depends on them together, which no single edit does.
  std::vector<Choice> choices;
};

/// `fused` has just been through `fuse`, whose actions were `inlines`.
Replanned replan(const Program& fused, std::string_view inlines, const Overrides& overrides);

}  // namespace ks::tuning
