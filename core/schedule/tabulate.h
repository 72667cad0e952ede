/// Making new values, for the actions that do.
#pragma once

#include "schedule/survey.h"

namespace ks {

/// Names for what one action adds, apart from each other and from those in the graph.
class NewNames {
 public:
  explicit NewNames(const Survey& survey) : survey_(survey) {}

  std::string take(std::string_view base);

 private:
  const Survey& survey_;
  std::vector<std::string> taken_;
};

/// A stage with one axis for each of `ranges`, which holds `value` for each of their iterations. Lanes
/// stay lanes.
Node tabulate(NewNames& names, std::string_view name, Node value, Nodes ranges, Space space);

}  // namespace ks
