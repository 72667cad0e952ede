/// Runs a tape.
#pragma once

#include <stop_token>

#include "eval/strays.h"
#include "eval/tape.h"

namespace ks::eval {

/// The outputs. The arguments must have been checked. Throws `Halt`.
std::vector<Array> runTape(const Tape& tape, const Arguments& arguments, Strays& strays,
                           const std::stop_token& stop);

}  // namespace ks::eval
