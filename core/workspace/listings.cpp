#include "workspace/listings.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "workspace/counts_text.h"
#include "workspace/timeline.h"
#include "workspace/words.h"

namespace ks {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// Three significant digits, without an exponent.
std::string rounded(double value) {
  int decimals = 0;
  while (decimals < 6 && value < std::pow(10, 2 - decimals)) ++decimals;
  return value == 0 ? "0" : fmt::format("{:.{}f}", value, decimals);
}

std::string whereItRan(const RunResult& run) {
  if (run.simulated) return fmt::format("{} (simulated: not the time of any hardware)", run.device);
  return run.device == "cpu" ? fmt::format("cpu with {}", counted(run.threads, "thread")) : run.device;
}

}  // namespace

std::string tableText(const Rows& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) line += fmt::format("{:<{}}  ", row[i], widths[i]);
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string devicesText(std::span<const DeviceInfo> devices) {
  Rows rows;
  for (const DeviceInfo& device : devices) {
    const char* present = device.simulated ? "simulated" : "available";
    rows.push_back({device.name, device.available ? present : "missing",
                    device.available ? device.description : device.reason});
  }
  return tableText(rows);
}

std::string passesText() {
  Rows rows;
  for (const Pass& pass : pipeline()) rows.push_back({std::string(pass.name), std::string(pass.summary)});
  return tableText(rows);
}

std::string rulesText(std::span<const Rule> rules, const Settings& settings) {
  Rows rows;
  for (const Rule& rule : rules) {
    std::string kind(name(rule.exactness));
    if (rule.required) kind += ", required";
    if (std::ranges::contains(settings.disabledRules, rule.name)) kind += ", disabled";
    std::string meaning = rule.text.empty() ? rule.comment : rule.text;
    std::ranges::replace(meaning, '\n', ' ');
    rows.push_back({rule.pass, rule.name, kind, meaning});
  }
  return tableText(rows);
}

std::string traceText(const Lowering& lowering, std::string_view only) {
  const size_t digits = std::to_string(lowering.trace.steps.size()).size();
  Rows rows;
  for (const PassRun& pass : lowering.trace.passes) {
    for (size_t i = pass.firstStep; i < pass.firstStep + pass.steps; ++i) {
      const Step& step = lowering.trace.steps[i];
      if (!only.empty() && only != pass.name && only != step.rule->name) continue;
      rows.push_back({fmt::format("{:>{}}", i + 1, digits), pass.name, step.rule->name,
                      describeChange(step, *lowering.program.graph)});
      if (!step.reason.empty()) rows.back().back() += fmt::format("  (because {})", step.reason);
    }
  }
  return tableText(rows);
}

std::string stepText(const StepView& view, size_t steps) {
  std::string text = fmt::format("step {}/{}  ", view.step, steps);
  if (!view.last) return text + "the file as read\n";
  const Rule& rule = *view.last->rule;
  const Trace& trace = view.lowering->trace;
  text += fmt::format("{}  {}  {}\n", positionOfStep(trace, view.step).pass, rule.name, view.change);
  if (!view.last->reason.empty()) text += fmt::format("  because {}\n", view.last->reason);
  for (const std::string_view line : splitLines(rule.comment)) text += fmt::format("  {}\n", line);
  return text + fmt::format("  {}; {} added, {} removed\n", name(rule.exactness),
                            counted(view.added.size(), "node"), view.removed.size());
}

std::string outlineText(std::span<const OutlineLine> outline) {
  std::string text;
  for (const OutlineLine& line : outline) {
    text += fmt::format("{:{}}{}", "", 2 * line.depth, line.text);
    text += line.remark.empty() ? "\n" : fmt::format("  ({})\n", line.remark);
  }
  return text;
}

std::string outputsText(const RunResult& run) {
  std::string text;
  for (size_t i = 0; i < run.previews.size(); ++i) {
    text += fmt::format("out{}: {}\n{}\n", i, (*run.outputs)[i].typeName(), run.previews[i]);
  }
  return text;
}

std::string timeText(const RunResult& run) {
  if (!run.time) return {};
  const std::string time =
      fmt::format("{}: {} ms on {}", run.kernel, rounded(run.time->medianMs), whereItRan(run));
  if (run.simulated) return time + '\n';
  return fmt::format("{}, {} GFLOP/s, {} GB/s\n", time, rounded(run.time->gflops),
                     rounded(run.time->gigabytes));
}

std::string benchText(const RunResult& run) {
  if (!run.time) return {};
  return timeText(run) +
         fmt::format("  median of {}, minimum {} ms\n  {}, lowered in {} ms, compiled in {} ms\n",
                     counted(run.time->samples, "sample"), rounded(run.time->minMs),
                     counted(run.kernels, "kernel"), rounded(run.time->lowerMs),
                     rounded(run.time->compileMs)) +
         countsText(run.counts);
}

std::string checkText(const RunCheck& check) {
  return fmt::format("check {}: {}\n", check.ok ? "passed" : "failed", check.summary);
}

}  // namespace ks
