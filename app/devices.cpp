#include "app/json.h"
#include "app/subcommands.h"
#include "workspace/listings.h"

namespace ks::app {

Result<Exit> devices(const Invocation& invocation) {
  const std::vector<DeviceInfo> all = listDevices();
  return writeResult(invocation.json ? devicesJson(all) : devicesText(all));
}

}  // namespace ks::app
