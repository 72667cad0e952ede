/// Random dtypes, inputs and constants.
#pragma once

#include "eval/arguments.h"
#include "tests/fuzz/programs/dice.h"

namespace ks::fuzz {

enum class Flavour : uint8_t {
  Whole,    ///< Small integers, whose sums and products are exact in any order.
  Plain,    ///< What an input without a value gets.
  Special,  ///< Half of them NaN, zeros, infinities, denormals, limits, powers of two and their neighbours.
  Wild,     ///< Any bits.
};

/// Any dtype that an input can have.
DType randomDType(Dice& dice);
Array randomValues(Dice& dice, DType dtype, const Shape& shape, Flavour flavour);
Node randomConstant(Dice& dice, Graph& graph, DType dtype, Flavour flavour);

}  // namespace ks::fuzz
