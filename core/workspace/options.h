/// What a user chooses beside the text: the shared options of the command line.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/target.h"

namespace ks {

struct Options {
  bool operator==(const Options&) const = default;

  std::string kernel;                         ///< Empty for the file's last.
  std::map<std::string, std::string> inputs;  ///< The `.npy` file of each input that has one.
  std::map<std::string, std::string> values;  ///< Constants and run-time sizes, as `--set` gives them.
  std::string device;                         ///< Empty for `cpu`.
  std::string target;                         ///< Empty for the one that the file or the device implies.
  std::optional<Target>
      deviceTarget;  ///< What `device` reported when it was chosen. The model fills this in.
  std::optional<Family> formatFamily;   ///< Implies a target if neither `target` nor `device` does.
  std::optional<std::string> schedule;  ///< None for the file's, or else the default.
  std::vector<std::string> ruleFiles;
  std::vector<std::string> disabledRules;
  bool fastMath = false;
  int64_t threads = 0;                   ///< 0 for every core.
  std::optional<double> timeoutSeconds;  ///< After which a kernel counts as hung. None for the device's own.

  [[nodiscard]] std::string deviceName() const { return device.empty() ? "cpu" : device; }
};

}  // namespace ks
