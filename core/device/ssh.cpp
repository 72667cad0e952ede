#include "device/ssh.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include <fmt/format.h>

namespace ks {
namespace {

constexpr std::string_view kScheme = "ssh://";

bool isAlphanumeric(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
bool isControl(char c) { return static_cast<unsigned char>(c) < ' '; }

/// A `ProxyCommand` or a `Match exec` pastes the host and the user into shell code, and into options.
bool isPlainName(std::string_view name, std::string_view punctuation) {
  return !name.empty() && !name.starts_with('-') &&
         std::ranges::all_of(name, [&](char c) { return isAlphanumeric(c) || punctuation.contains(c); });
}

bool isPort(std::string_view text) {
  uint16_t port = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), port);
  return error == std::errc() && stop == text.data() + text.size() && port != 0;
}

/// `[USER@]HOST[:PORT]`, where an IPv6 address stands in brackets.
Result<SshAddress> parseAuthority(std::string_view text) {
  SshAddress address;
  if (const size_t at = text.rfind('@'); at != std::string_view::npos) {
    address.user = text.substr(0, at);
    if (!isPlainName(address.user, "._-+@"))
      return fail(fmt::format("'{}' is not a user's name", address.user));
    text.remove_prefix(at + 1);
  }
  if (const size_t colon = text.rfind(':'); colon != std::string_view::npos && !text.ends_with(']')) {
    address.port = text.substr(colon + 1);
    if (!isPort(address.port)) return fail(fmt::format("'{}' is not a port", address.port));
    text = text.substr(0, colon);
  }
  const bool bracketed = text.starts_with('[') && text.ends_with(']');
  address.host = bracketed ? text.substr(1, text.size() - 2) : text;
  if (!isPlainName(address.host, bracketed ? ".:%" : "._-")) {
    return fail(fmt::format("'{}' is not a host's name", text));
  }
  return address;
}

Result<SshAddress> parseParts(std::string_view text) {
  if (std::ranges::any_of(text, isControl)) return fail("it holds a control character");
  const size_t first = text.find('/');
  const size_t last = text.rfind('/');
  if (first == std::string_view::npos || text.ends_with('/')) return fail("it names no device");
  Result<SshAddress> address = parseAuthority(text.substr(0, first));
  KS_TRY(address);
  std::string_view folder = first == last ? "" : text.substr(first, last + 1 - first);
  if (folder.starts_with("/~/")) folder.remove_prefix(1);
  address->program = std::string(folder) + "kernelscope";
  address->device = text.substr(last + 1);
  return address;
}

/// One word for the login shell. The characters that fish or csh would read inside quotes stand outside.
std::string shellWord(std::string_view word) {
  std::string text = "'";
  for (const char c : word)
    text += c == '\'' || c == '\\' || c == '!' ? fmt::format("'\\{}'", c) : std::string{c};
  return text + "'";
}

}  // namespace

bool isSshAddress(std::string_view name) { return name.starts_with(kScheme); }

Result<SshAddress> parseSshAddress(std::string_view name) {
  Result<SshAddress> address = parseParts(name.substr(kScheme.size()));
  if (address) return address;
  return fail(fmt::format("'{}' is not a device's address: {}", name, address.error().message),
              "write ssh://[USER@]HOST[:PORT]/[FOLDER/]DEVICE, such as ssh://gpu-box/cuda");
}

std::vector<std::string> sshCommand(const SshAddress& address) {
  std::vector<std::string> command{"ssh", "-T", "-x", "-a"};
  // Nobody could answer a prompt. The rest keeps what is meant for a login out of our stream, as scp does,
  // and tells a dead line from a slow kernel.
  for (const char* option : {"BatchMode=yes", "ClearAllForwardings=yes", "PermitLocalCommand=no",
                             "RemoteCommand=none", "ConnectTimeout=20", "ServerAliveInterval=10"}) {
    command.insert(command.end(), {"-o", option});
  }
  if (!address.user.empty()) command.insert(command.end(), {"-l", address.user});
  if (!address.port.empty()) command.insert(command.end(), {"-p", address.port});
  const std::string program = address.program.starts_with("~/") ? "~/" + shellWord(address.program.substr(2))
                                                                : shellWord(address.program);
  // With a command after it, the shell outlives the worker, and so can tell us its signal.
  command.insert(command.end(),
                 {"--", address.host, fmt::format("{} worker {}; exit", program, shellWord(address.device))});
  return command;
}

}  // namespace ks
