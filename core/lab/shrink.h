/// Makes a program that shows a fault as small as it can while the fault stays.
#pragma once

#include <functional>
#include <string>

#include "ir/program.h"

namespace ks {

/// A program, and what to run it on.
struct Sample {
  Program program;
  Arguments arguments;
};

/// Whether a sample still shows the fault. Its graph is valid, but its schedule may no longer fit.
using ShowsFault = std::function<bool(const Sample&)>;

/// Drops disabled rules, actions, outputs and nodes, shortens axes and simplifies the inputs, until no
/// single such change keeps the fault. Only a graph of tensor ops can have its constant extents shortened.
Sample shrink(const Sample& sample, const ShowsFault& showsFault);

/// The text of a `.uop` file that needs no options: the arguments are its sizes and defaults.
std::string reproducerText(const Sample& sample);

}  // namespace ks
