/// A user's mistake as a value with a place and a way out, and our own mistakes as exceptions.
#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace ks {

/// The bytes [begin, end) of a text.
struct Span {
  uint32_t begin = 0;
  uint32_t end = 0;
  bool operator==(const Span&) const = default;
};

/// A text and the name that messages call it by.
struct SourceFile {
  std::string name;
  std::string text;
};

/// Where a message points. It carries its line, so it outlives the text.
struct Place {
  std::string file;
  Span span;
  int line = 0;    ///< From 1, or 0 for the file as a whole.
  int column = 0;  ///< From 1, in characters.
  int width = 1;   ///< The characters to underline.
  std::string lineText;
};

Place locate(const SourceFile& file, Span span);

struct Diagnostic {
  enum class Cause : uint8_t { Input, Device, Internal };

  std::string message;
  std::optional<Place> place;
  std::string label;  ///< Written beside the caret.
  std::string hint;   ///< What to write or do instead.
  Cause cause = Cause::Input;

  /// The message as a compiler prints it: place, cause, the line, a caret and the hint.
  [[nodiscard]] std::string render() const;
};

template <typename T = void>
using Result = std::expected<T, Diagnostic>;

std::unexpected<Diagnostic> fail(std::string message, std::string hint = {});
std::unexpected<Diagnostic> failAt(const SourceFile& file, Span span, std::string message,
                                   std::string hint = {});

/// Returns the diagnostic of a failed Result from the calling function.
#define KS_TRY(...)                                       \
  do {                                                    \
    if (auto ksTried = (__VA_ARGS__); !ksTried) {         \
      return std::unexpected(std::move(ksTried).error()); \
    }                                                     \
  } while (false)

/// The candidate that `name` is most likely a misspelling of, if any is close.
std::optional<std::string> nearestName(std::string_view name, std::span<const std::string> candidates);

/// A broken invariant of ours. Lowering catches it and adds the pass and the rule.
struct InternalError : std::logic_error {
  using std::logic_error::logic_error;
};

inline void ensure(bool holds, const char* invariant) {
  if (!holds) throw InternalError(invariant);
}

}  // namespace ks
