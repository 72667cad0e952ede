#include "app/json.h"
#include "app/subcommands.h"
#include "workspace/listings.h"

namespace ks::app {

Result<Exit> lower(const Invocation& invocation) {
  Workspace workspace(Workspace::Mode::OnDemand);
  KS_TRY(setUp(workspace, invocation));
  const bool early = invocation.stopsEarly();
  KS_TRY(workspace.perform(Compute{early ? Compute::Part::Step : Compute::Part::Lowering}));
  const std::shared_ptr<const Snapshot> snapshot = workspace.snapshot();
  const Lowering& lowering =
      *(early ? snapshot->view->lowering : snapshot->compilation->branches[snapshot->shownBranch].lowering);

  if (invocation.json) return writeResult(lowerJson(lowering, invocation.trace), invocation.output);
  return writeResult(invocation.trace ? traceText(lowering) : printUop(lowering.program), invocation.output);
}

}  // namespace ks::app
