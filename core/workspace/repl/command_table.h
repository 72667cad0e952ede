/// The REPL's `:commands`. One table gives their meaning, their help and their completion.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "workspace/snapshot.h"

namespace ks {

class Repl;

/// What a command was given.
struct ReplCall {
  Repl& repl;
  std::string_view argument;  ///< The rest of the line.
  bool forced = false;        ///< A `!` follows the command's name.
};

struct ReplCommand {
  std::string_view name;
  std::string_view usage;  ///< In brackets if the argument may be left out, and empty if there is none.
  std::string_view help;
  Result<> (*run)(const ReplCall& call);
  /// The words that its argument can be, given the start of one.
  std::vector<std::string> (*candidates)(const Snapshot& snapshot, std::string_view start) = nullptr;
};

std::span<const ReplCommand> replCommands();
/// By its name, or by a start of it that fits no other.
Result<const ReplCommand*> findReplCommand(std::string_view name);
/// `line` is without its colon.
Result<> runReplCommand(Repl& repl, std::string_view line);

}  // namespace ks
