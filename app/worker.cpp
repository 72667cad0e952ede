#include "app/subcommands.h"
#include "device/device.h"

namespace ks::app {

Result<Exit> worker(const Invocation& invocation) {
  return std::unexpected(becomeWorker(invocation.options.deviceName()));
}

}  // namespace ks::app
