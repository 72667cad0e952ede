/// Takes one sample through its lowering and onto a device, and says where it first goes wrong.
#pragma once

#include <set>

#include "device/device.h"
#include "tests/fuzz/programs/enclosure.h"

namespace ks::fuzz {

/// What to check beyond the graph after each pass and its rendering.
struct Scrutiny {
  std::string stepsOf;       ///< A pass whose every step is run.
  std::string textAfter;     ///< A pass after which the graph is printed, read and lowered on.
  Device* device = nullptr;  ///< It must suit the sample's target.
};

struct Finding {
  enum class Kind : uint8_t { WrongResult, InvalidGraph, Failure, BadText, Crash };

  /// Whether another finding is likely to be the same fault.
  [[nodiscard]] bool isLike(const Finding& other) const { return kind == other.kind && place == other.place; }
  /// `a wrong result in simplify, at step 31 (mul_one): output 0[2] is 1, expected 2`
  [[nodiscard]] std::string text() const;

  Kind kind;
  std::string place;  ///< A pass, `the tensor graph`, `render` or a device.
  std::string message;
  size_t step = 0;  ///< From 1, or 0 if it is not known.
  std::string rule;
};

struct Verdict {
  std::optional<Finding> finding;
  std::string refusal;  ///< An illegal schedule, a device's limit, or too much work for the interpreter.
  bool ranOnDevice = false;
  Tightness tightness;
  std::set<std::string> rules;  ///< Those that made a step.
};

Verdict judge(const Sample& sample, const Scrutiny& scrutiny);

struct Reproducer {
  Sample sample;
  Finding finding;
};

/// The smallest sample with a like finding that `seconds` of shrinking reach, and its first bad step.
Reproducer reduce(const Sample& sample, Scrutiny scrutiny, const Finding& finding, double seconds);

}  // namespace ks::fuzz
