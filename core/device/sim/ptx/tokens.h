/// PTX text as words and punctuation, read one after another.
#pragma once

#include "device/sim/ptx/module.h"

namespace ks::sim {

class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) { advance(); }

  /// Empty at the end of the text.
  [[nodiscard]] std::string_view peek() const { return next_; }
  std::string_view take();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  /// A decimal, hexadecimal, octal or binary integer with an optional sign, in two's complement.
  uint64_t integer();
  /// An integer from 1 to `most`.
  int64_t size(int64_t most, std::string_view what);
  /// The bits of a number in a type. A float is written in decimal, or as `0f` or `0d` and its bits.
  Bits number(Type type);
  [[nodiscard]] bool atNumber() const;
  /// Drops what is left of the line of the token that was taken last.
  void skipLine();

  /// The line of the token that was taken last.
  [[nodiscard]] int line() const { return takenLine_; }
  [[noreturn]] void refuse(std::string message) const { throw Fault{takenLine_, std::move(message)}; }

 private:
  void advance();
  void skip(size_t count);

  std::string_view rest_;
  std::string_view next_;
  int nextLine_ = 1;
  int takenLine_ = 1;
};

/// All of `digits` as a number, if they are one.
std::optional<uint64_t> parseDigits(std::string_view digits, int base);

}  // namespace ks::sim
