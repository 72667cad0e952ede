#include "app/json.h"
#include "app/subcommands.h"
#include "workspace/compile.h"
#include "workspace/listings.h"

namespace ks::app {

Result<Exit> rules(const Invocation& invocation) {
  if (invocation.verify) return fail("`rules --verify` is not implemented yet");
  const Result<Settings> settings = withOptions({}, invocation.options);
  KS_TRY(settings);
  KS_TRY(checkRules(*settings));
  const Result<std::vector<Rule>> all = listRules(*settings);
  KS_TRY(all);
  return writeResult(invocation.json ? rulesJson(*all, *settings) : rulesText(*all, *settings));
}

}  // namespace ks::app
