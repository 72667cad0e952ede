#include "device/worker/protocol.h"

#include <cerrno>
#include <charconv>

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace ks {
namespace {

using enum Disconnected::Why;

/// Code and plans are far smaller. A longer frame is some other program's output.
constexpr uint64_t kMaxMessageBytes = uint64_t{1} << 30;
/// How soon a cancel is noticed.
constexpr int kPollMs = 10;

/// How far a read or a write got.
size_t progress(ssize_t result) {
  if (result > 0) return result;
  if (result < 0 && (errno == EINTR || errno == EAGAIN)) return 0;
  throw Disconnected(Closed);
}

}  // namespace

DeviceName splitDeviceName(std::string_view name) {
  const size_t colon = name.find(':');
  if (colon == std::string_view::npos) return {name};
  DeviceName parts{name.substr(0, colon)};
  const char* last = name.data() + name.size();
  const auto [stop, error] = std::from_chars(name.data() + colon + 1, last, parts.number);
  return stop == last && error == std::errc() ? parts : DeviceName{name};
}

void Channel::limitWaiting(std::chrono::milliseconds timeout, std::stop_token stop) {
  timeout_ = std::min<std::chrono::milliseconds>(timeout, std::chrono::years(1));
  stop_ = std::move(stop);
}

Message Channel::receive() {
  const uint64_t length = readLength();
  if (length > kMaxMessageBytes) throw Disconnected(Garbled);
  Message message;
  message.bytes_.resize(length);
  read(message.bytes_);
  return message;
}

void Channel::sendBytes(std::span<const std::byte> bytes) {
  const uint64_t length = bytes.size();
  write(std::as_bytes(std::span(&length, 1)));
  write(bytes);
}

void Channel::receiveBytes(std::span<std::byte> bytes) {
  if (readLength() != bytes.size()) throw Disconnected(Garbled);
  read(bytes);
}

uint64_t Channel::readLength() {
  uint64_t length = 0;
  read(std::as_writable_bytes(std::span(&length, 1)));
  return length;
}

void Channel::read(std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    await(input_, POLLIN);
    bytes = bytes.subspan(progress(::read(input_, bytes.data(), bytes.size())));
  }
}

void Channel::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    await(output_, POLLOUT);
    // A client must not die of SIGPIPE with its worker. Only a worker may be on a pipe.
    ssize_t written = ::send(output_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (written < 0 && errno == ENOTSOCK) written = ::write(output_, bytes.data(), bytes.size());
    bytes = bytes.subspan(progress(written));
  }
}

void Channel::await(int descriptor, short event) {
  if (!timeout_) return;
  const auto deadline = std::chrono::steady_clock::now() + *timeout_;
  pollfd waiting{.fd = descriptor, .events = event};
  while (!stop_.stop_requested()) {
    if (poll(&waiting, 1, kPollMs) > 0) return;
    if (std::chrono::steady_clock::now() > deadline) throw Disconnected(TimedOut);
  }
  throw Disconnected(Cancelled);
}

}  // namespace ks
