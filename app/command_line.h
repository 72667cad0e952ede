/// The program's arguments. docs/commands.md describes them.
#pragma once

#include "app/subcommands.h"

namespace ks::app {

/// Answers `--help` and `--version` itself, and then returns an invocation without a subcommand.
Result<Invocation> parseCommandLine(int argc, const char* const* argv);

}  // namespace ks::app
