/// Runs any valid graph, at any step of its lowering. It shares no code with the passes or the back ends.
#pragma once

#include <stop_token>
#include <vector>

#include "eval/strays.h"
#include "ir/program.h"

namespace ks {

struct InterpretOptions {
  /// Does all f32 arithmetic in f64, and returns f64 for f32. A graph that bitcasts an f32 is refused.
  bool wide = false;
  std::stop_token stop;
  /// Where to note the indices from data that are out of range. They are no failure.
  Strays* strays = nullptr;
};

/// Whether the program can be run with `wide`.
bool canWiden(const Program& program);

/// The program's outputs. Fails on wrong arguments, on an access out of bounds, on raw code, and when it is
/// stopped.
Result<std::vector<Array>> interpret(const Program& program, const Arguments& arguments,
                                     const InterpretOptions& options = {});

}  // namespace ks
