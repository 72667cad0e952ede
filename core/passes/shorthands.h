/// Forms that a graph file may use and that no pass makes. They are spelled out first, in whichever pass the
/// graph enters, so that no other rule has to know them.
#pragma once

#include "rewrite/rewriter.h"

namespace ks {

/// Removes `bind`, pointers and a load's `otherwise`, widens narrow reductions, and ties atomics to loops.
Result<> spellOutShorthands(Rewriter& rewriter);
std::vector<Rule> shorthandRules();

}  // namespace ks
