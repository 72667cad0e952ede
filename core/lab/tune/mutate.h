/// Random small edits of a schedule. They go by each verb's usage line, so a new verb needs nothing here.
#pragma once

#include <random>

#include "schedule/action.h"

namespace ks::tuning {

using Random = std::mt19937_64;

/// From a list that is not empty.
template <typename List>
auto anyOf(const List& list, Random& random) {
  return list[random() % list.size()];
}

struct Mutation {
  std::vector<Action> actions;
  std::string description;  ///< `unroll out0.i 6 -> unroll out0.i 4`
};

/// Adds, drops or changes one action. Later ones that the edit has made impossible are left out. None if
/// the edit that was drawn is refused. `unfused` is the program before `fuse`, and has its target.
std::optional<Mutation> mutate(const Program& unfused, std::span<const Action> actions, Random& random);

}  // namespace ks::tuning
