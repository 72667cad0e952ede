/// How SPIR-V instructions are laid out in 32-bit words. It is all inline so that the worker can use it
/// without SPIRV-Tools, of which a driver may load a version of its own.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <spirv/unified1/spirv.hpp11>

#include "ir/diagnostic.h"

namespace ks::spirv {

/// Names a result: a type, a value, a variable, a block or a function. 0 names nothing.
using Id = uint32_t;

/// Magic number, version, generator, id bound and a reserved word come before the first instruction.
inline constexpr size_t kHeaderWords = 5;
inline constexpr size_t kIdBoundWord = 3;

/// The words that follow an opcode: ids, enumerants, numbers and strings.
struct Operands {
  template <typename... Items>
  Operands(const Items&... items) {  // NOLINT(*-explicit-*): operands are written as a braced list
    (append(items), ...);
  }

  void append(uint32_t word) { words.push_back(word); }
  void append(std::span<const uint32_t> more) { words.append_range(more); }
  void append(const std::same_as<Operands> auto& more) { words.append_range(more.words); }

  template <typename Enum>
    requires std::is_enum_v<Enum>
  void append(Enum value) {
    words.push_back(static_cast<uint32_t>(value));
  }

  /// Four bytes a word, the first in the low bits, and at least one zero byte at the end.
  void append(std::string_view text) {
    const size_t first = words.size();
    words.resize(first + text.size() / 4 + 1);
    for (size_t i = 0; i < text.size(); ++i) {
      words[first + i / 4] |= uint32_t{static_cast<unsigned char>(text[i])} << (8 * (i % 4));
    }
  }

  std::vector<uint32_t> words;
};

/// Adds an instruction to `words`. Its first word holds its length and its opcode.
inline void encode(std::vector<uint32_t>& words, spv::Op op, const Operands& operands) {
  const size_t length = operands.words.size() + 1;
  ensure(length <= spv::OpCodeMask, "a SPIR-V instruction has at most 65535 words");
  words.push_back(static_cast<uint32_t>(length) << spv::WordCountShift | static_cast<uint32_t>(op));
  words.append_range(operands.words);
}

struct Instruction {
  spv::Op op;
  std::span<const uint32_t> operands;

  /// An operand as a number or an enumerant. 0 if there are too few.
  template <typename T = uint32_t>
  [[nodiscard]] T at(size_t position) const {
    return static_cast<T>(position < operands.size() ? operands[position] : 0);
  }

  /// The string that starts at an operand.
  [[nodiscard]] std::string textAt(size_t position) const {
    std::string text;
    for (size_t i = 0;; ++i) {
      const auto letter = static_cast<char>(at(position + i / 4) >> (8 * (i % 4)));
      if (letter == '\0') return text;
      text += letter;
    }
  }
};

/// Whether a built-in input is about subgroups, and so a single u32.
constexpr bool isOfSubgroup(spv::BuiltIn which) {
  return which == spv::BuiltIn::SubgroupId || which == spv::BuiltIn::SubgroupLocalInvocationId;
}

/// The instructions of a module. They point into its words.
inline Result<std::vector<Instruction>> decode(std::span<const uint32_t> module) {
  if (module.size() < kHeaderWords || module[0] != spv::MagicNumber) return fail("the code is not SPIR-V");
  std::vector<Instruction> instructions;
  for (auto rest = module.subspan(kHeaderWords); !rest.empty();) {
    const size_t length = rest[0] >> spv::WordCountShift;
    if (length == 0 || length > rest.size()) return fail("a SPIR-V instruction has an impossible length");
    instructions.push_back({static_cast<spv::Op>(rest[0] & spv::OpCodeMask), rest.subspan(1, length - 1)});
    rest = rest.subspan(length);
  }
  return instructions;
}

}  // namespace ks::spirv
