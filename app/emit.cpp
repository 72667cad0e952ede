#include <fmt/format.h>
#include <unistd.h>

#include "app/json.h"
#include "app/subcommands.h"
#include "workspace/formats.h"
#include "workspace/targets.h"

namespace ks::app {
namespace {

/// The workspace has a branch for every format, but whoever named a target or a device meant that one.
Result<> checkTarget(const Snapshot& snapshot, const Format& format) {
  const Result<Target> target = chosenTarget(snapshot.compilation->start, snapshot.options);
  KS_TRY(target);
  if (branchOf(target->family) == branchOf(format.family)) return {};
  return fail(fmt::format("there is no {} for the target {}", format.name, target->name),
              "leave out --target and --device, and the format implies a target");
}

}  // namespace

Result<Exit> emit(const Invocation& invocation) {
  const Result<Format> format = findFormat(invocation.format);
  KS_TRY(format);
  const bool toFile = !invocation.output.empty() && invocation.output != "-";
  if (format->binary && !toFile && (invocation.json || isatty(STDOUT_FILENO) != 0)) {
    return fail(fmt::format("{} is not text", format->name), "write it to a file with -o PATH");
  }

  Invocation implied = invocation;
  implied.options.formatFamily = format->family;
  Workspace workspace(Workspace::Mode::OnDemand);
  KS_TRY(setUp(workspace, implied));
  KS_TRY(workspace.perform(Compute{Compute::Part::Source}));
  KS_TRY(checkTarget(*workspace.snapshot(), *format));
  const Result<std::string> code = ks::emit(workspace, *format);
  KS_TRY(code);
  if (toFile || !invocation.json) KS_TRY(writeResult(*code, invocation.output));
  if (!invocation.json) return Exit::Done;

  const Branch branch = workspace.snapshot()->compilation->branches[branchOf(format->family)];
  return writeResult(
      emitJson(format->name, branch, toFile ? std::nullopt : std::optional<std::string_view>(*code)));
}

}  // namespace ks::app
