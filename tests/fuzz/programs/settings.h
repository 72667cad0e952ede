/// Random targets, schedules and disabled rules.
#pragma once

#include "ir/program.h"
#include "tests/fuzz/programs/dice.h"

namespace ks::fuzz {

/// A named target of this family, sometimes with other limits.
Target randomTarget(Dice& dice, Family family);

/// Actions that are legal for a tensor graph on its target: a few at random, or the start of the default
/// schedule and then a few. A renderer may still refuse them.
std::string randomSchedule(Dice& dice, const Program& program);

/// Some of the rules that lowering can do without.
std::vector<std::string> randomDisabledRules(Dice& dice);

}  // namespace ks::fuzz
