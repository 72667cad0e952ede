/// The hint for a misspelt name.
#pragma once

#include <fmt/ranges.h>

#include "ir/diagnostic.h"

namespace ks {

/// The nearest candidate, or else `intro` and all of them.
inline std::string suggest(std::string_view name, std::span<const std::string> candidates,
                           std::string_view intro) {
  if (const auto nearest = nearestName(name, candidates)) return fmt::format("did you mean '{}'?", *nearest);
  return fmt::format("{} {}", intro, fmt::join(candidates, ", "));
}

}  // namespace ks
