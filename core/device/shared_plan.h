/// One launch plan for the programs of both sides, on the same buffers wherever they can be.
#pragma once

#include "device/plan.h"

namespace ks {

class SharedPlan {
 public:
  struct Part {
    Launches launches;
    std::vector<RunPlan::Output> outputs;
  };

  /// A program and its arguments, which must outlive the use of `inputs`. Null for a side that is not used.
  using Source = std::pair<const Program*, const Arguments*>;
  static Result<SharedPlan> of(const BySide<Source>& sources);

  LaunchPlan launchPlan;
  /// The contents of the first buffers. Their order does not depend on the schedules, so the next plan can
  /// keep them.
  std::vector<const Array*> inputs;
  std::map<uint64_t, Array> tables;  ///< The same for the buffers that stand for tables, by position.
  BySide<std::optional<Part>> parts;
};

}  // namespace ks
