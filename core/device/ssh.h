/// A device on another machine: its address, and the `ssh` command that starts its worker there.
#pragma once

#include <string>
#include <vector>

#include "ir/diagnostic.h"

namespace ks {

/// `ssh://[USER@]HOST[:PORT]/[FOLDER/]DEVICE`
struct SshAddress {
  std::string user;  ///< Empty for the one that ssh chooses, and so is the port.
  std::string host;
  std::string port;
  std::string program;  ///< `kernelscope`, in FOLDER if there is one.
  std::string device;
};

bool isSshAddress(std::string_view name);
Result<SshAddress> parseSshAddress(std::string_view name);

/// Its exit status is 255 if the connection fails, and 128 plus the signal if the worker crashes.
std::vector<std::string> sshCommand(const SshAddress& address);

}  // namespace ks
