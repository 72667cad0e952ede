/// Random tensor programs, with their inputs.
#pragma once

#include "lab/shrink.h"
#include "tests/fuzz/programs/dice.h"

namespace ks::fuzz {

/// Most are tiny. One in forty has tensors that are large enough for tiles and for reductions in two stages.
Sample randomProgram(Dice& dice);

}  // namespace ks::fuzz
