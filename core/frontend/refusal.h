/// How the front end says no, and the limits beyond which it does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace ks::frontend {

/// Nearly every step of evaluating a kernel can fail, and none recovers. So a mistake is thrown without
/// a place, and `Evaluator::attempt` turns it into a diagnostic at the text that was being evaluated.
struct Refusal : std::runtime_error {
  Refusal(const std::string& message, std::string hint, std::string label)
      : std::runtime_error(message), hint(std::move(hint)), label(std::move(label)) {}

  std::string hint;
  std::string label;
};

[[noreturn]] void refuse(const std::string& message, std::string hint = {}, std::string label = {});
/// For what is valid NumPy but is not in the language.
[[noreturn]] void refuseUnsupported(const std::string& what, std::string hint = {});
/// A hint with the candidate nearest to a misspelt name, or nothing.
std::string suggestion(std::string_view name, const std::vector<std::string>& candidates,
                       std::string_view prefix = {});

inline constexpr int kMostNesting = 200;  ///< Of expressions, blocks and calls, and of tuples and lists.
inline constexpr int64_t kMostSteps = 2'000'000;
inline constexpr int64_t kMostItems = 1'000'000;  ///< In a tuple, a list or a string.
inline constexpr int kIntegerBits = 126;          ///< So that a sum of two integers fits 128.
inline constexpr size_t kMostNodes = 500'000;
inline constexpr size_t kMostAxes = 32;
inline constexpr size_t kMostParts = 4096;               ///< That one array is joined from.
inline constexpr int64_t kMostConstants = 1 << 24;       ///< In an array that is computed while reading.
inline constexpr int64_t kMostBytes = int64_t{1} << 40;  ///< Of an input or an output.
inline constexpr int64_t kMostLocalBytes = 256 << 10;    ///< Of an array that is made inside a loop.
inline constexpr int64_t kMostElements = int64_t{1} << 60;
inline constexpr int64_t kLargestSize = INT32_MAX;  ///< Of a run-time size.

}  // namespace ks::frontend
