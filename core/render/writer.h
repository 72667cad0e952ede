/// What every renderer needs: lines that remember their nodes, and names that are safe in generated code.
#pragma once

#include <string>
#include <unordered_map>

#include <fmt/format.h>

#include "render/code.h"

namespace ks {

class CodeWriter {
 public:
  /// The lines from here on come from `node`, which may be none.
  void attributeTo(Node node) { node_ = node ? std::optional(node.id()) : std::nullopt; }

  /// Adds a line, or several if the text has line breaks in it.
  template <typename... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    addLines(format.get(), fmt::make_format_args(args...));
  }

  /// Adds the lines of `other`, which keep their nodes.
  void append(const CodeWriter& other);
  /// The text and its line map. The caller adds the entries.
  [[nodiscard]] Code finish() && { return std::move(code_); }

 private:
  void addLines(fmt::string_view format, fmt::format_args args);

  Code code_;
  std::optional<NodeId> node_;
};

/// The names of one scope. Whatever a user calls a thing, its symbol is a C identifier that starts
/// with a letter, which is also a name in LLVM IR, PTX and SPIR-V.
class Symbols {
 public:
  /// `wanted`, or something like it that this scope has not given out before.
  std::string claim(std::string_view wanted);

 private:
  std::unordered_map<std::string, int> taken_;  ///< With the last suffix that was tried on each.
};

}  // namespace ks
