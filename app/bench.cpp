#include "app/json.h"
#include "app/subcommands.h"
#include "workspace/listings.h"

namespace ks::app {

Result<Exit> bench(const Invocation& invocation) {
  Workspace workspace(Workspace::Mode::OnDemand);
  KS_TRY(setUpForDevice(workspace, invocation));
  KS_TRY(workspace.perform(Run{.check = false,
                               .timeLowering = true,
                               .cold = invocation.cold,
                               .budgetSeconds = invocation.budgetSeconds.value_or(Run().budgetSeconds),
                               .codeFile = invocation.codeFile}));
  const std::shared_ptr<const RunResult> result = workspace.snapshot()->run;
  return writeResult(invocation.json ? benchJson(*result, result->time.value_or(RunTime{}))
                                     : benchText(*result));
}

}  // namespace ks::app
