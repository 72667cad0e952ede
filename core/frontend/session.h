/// The kernel language one line at a time, for the REPL.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frontend/kernel.h"

namespace ks {

/// All that a new line can refer to. NumPy is there as `np`.
struct Session {
  /// Brings its constants and helpers, and its kernel's parameters and local variables.
  std::optional<SourceFile> file;
  KernelOptions options;
  /// The earlier lines whose reply said `defines`. They are read again for each new line. One that no
  /// longer works, because the file has changed, is passed over.
  std::vector<std::string> lines;
};

struct Reply {
  /// Whether the line binds names, and so belongs in `Session::lines`.
  bool defines = false;
  /// For an expression that gives arrays: the program that computes them, with the inputs that it reads.
  /// Only nodes from the file have source spans.
  std::optional<Program> program;
  /// For an expression known at compile time, such as `x.shape`: its value as Python prints it.
  std::string text;
};

/// `line` is a declaration (`x: f32[4] = [1, 2, 3, 4]`), a statement or an expression, perhaps of
/// several lines of text.
Result<Reply> readLine(const Session& session, std::string_view line);

/// Whether more must be typed: a bracket or a string is open, the text ends in a backslash, or a block
/// has not yet been ended by an empty line. Lines are joined by `\n`, with none after the last.
bool isIncomplete(std::string_view text);

/// The words that start with `word`, sorted: `np.ex` gives `np.exp` and `np.expand_dims`.
std::vector<std::string> completions(const Session& session, std::string_view word);

}  // namespace ks
