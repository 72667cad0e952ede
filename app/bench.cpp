#include "app/json.h"
#include "app/subcommands.h"
#include "workspace/listings.h"

namespace ks::app {

Result<Exit> bench(const Invocation& invocation) {
  Workspace workspace(Workspace::Mode::OnDemand);
  KS_TRY(setUpForDevice(workspace, invocation));
  KS_TRY(workspace.perform(
      Run{.measure = true, .check = false, .timeLowering = true, .codeFile = invocation.codeFile}));
  const std::shared_ptr<const RunResult> result = workspace.snapshot()->run;
  return writeResult(invocation.json ? benchJson(*result, result->time.value_or(RunTime{}))
                                     : benchText(*result));
}

}  // namespace ks::app
