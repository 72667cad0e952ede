#include "device/connection.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "device/worker/installation.h"

namespace ks {
namespace {

/// Loading a driver is not a kernel's fault, so a short timeout does not apply to it.
constexpr std::chrono::milliseconds kStartTimeout = std::chrono::seconds(60);

/// Returns an error number, or 0.
int spawn(pid_t& process, std::string program, std::string device, int socket) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, socket, STDOUT_FILENO);
  // In a process group of its own, the worker does not get the terminal's Ctrl-C: the client decides.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const std::array<char*, 3> arguments{program.data(), device.data(), nullptr};
  const int error = posix_spawn(&process, program.c_str(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

std::string describeSignal(int signal) {
  switch (signal) {
    case SIGSEGV: return "SIGSEGV (an access outside its memory)";
    case SIGBUS: return "SIGBUS (an access to memory that is not there)";
    case SIGFPE: return "SIGFPE (an integer division by zero, or one that overflows)";
    case SIGILL: return "SIGILL (an instruction that this processor lacks, or a trap)";
    case SIGTRAP: return "SIGTRAP (a trap)";
    case SIGABRT: return "SIGABRT (a failed check in LLVM or a driver)";
    case SIGKILL: return "SIGKILL (sent by a user, or by the system for lack of memory)";
    default: return fmt::format("signal {}", signal);
  }
}

}  // namespace

std::string workerProgram() { return besideProgram("kernelscope-worker"); }

std::unexpected<Diagnostic> deviceFailure(std::string message, std::string hint) {
  return std::unexpected(
      Diagnostic{.message = std::move(message), .hint = std::move(hint), .cause = Diagnostic::Cause::Device});
}

Result<std::unique_ptr<Connection>> Connection::start(std::string device, std::chrono::milliseconds timeout) {
  const auto refuse = [](int error) {
    return deviceFailure(
        fmt::format("cannot start {}: {}", workerProgram(), std::generic_category().message(error)));
  };
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) return refuse(errno);
  pid_t process = 0;
  const int error = spawn(process, workerProgram(), device, sockets[1]);
  close(sockets[1]);
  auto connection =
      std::make_unique<Connection>(std::move(device), timeout, error == 0 ? process : 0, sockets[0]);
  if (error != 0) return refuse(error);
  return connection;
}

Connection::Connection(std::string device, std::chrono::milliseconds timeout, pid_t process, int socket)
    : device_(std::move(device)),
      timeout_(timeout),
      process_(process),
      socket_(socket),
      channel_(socket, socket) {
  fcntl(socket, F_SETFL, O_NONBLOCK);
}

Connection::~Connection() {
  end();
  close(socket_);
}

Result<Greeting> Connection::greet(const std::stop_token& stop) try {
  if (greeting_) return *greeting_;
  channel_.limitWaiting(std::max(timeout_, kStartTimeout), stop);
  if (channel_.receive().take<uint32_t>() != kProtocolVersion) throw Disconnected(Disconnected::Why::Garbled);
  Result<Message> reply = receiveReply();
  if (!reply) {
    end();
    return std::unexpected(std::move(reply).error());
  }
  return greeting_.emplace(reply->take<Greeting>());
} catch (const Disconnected& lost) {
  return explain(lost, "starting the worker");
}

Result<> Connection::awaitWorker(const std::stop_token& stop) {
  Result<Greeting> greeting = greet(stop);
  if (greeting) return {};
  if (!stop.stop_requested()) {
    greeting.error().message.insert(0, fmt::format("the device '{}' is not available: ", device_));
  }
  return std::unexpected(std::move(greeting).error());
}

Result<Message> Connection::exchange(const Call& call, const std::stop_token& stop) {
  channel_.limitWaiting(timeout_, stop);
  channel_.send(call.request);
  if (call.upload) channel_.sendBytes(*call.upload);
  Result<Message> reply = receiveReply();
  if (!reply) reply.error().message.insert(0, call.activity + " failed: ");
  if (reply && call.download) channel_.receiveBytes(*call.download);
  return reply;
}

Result<Message> Connection::receiveReply() {
  Message reply = channel_.receive();
  if (reply.take<uint8_t>() != 0) return reply;
  auto diagnostic = reply.take<Diagnostic>();
  diagnostic.cause = Diagnostic::Cause::Device;
  return std::unexpected(std::move(diagnostic));
}

std::unexpected<Diagnostic> Connection::explain(const Disconnected& lost, std::string_view activity) {
  const int status = end();
  switch (lost.why) {
    case Disconnected::Why::Cancelled: return deviceFailure(fmt::format("{} was cancelled", activity));
    case Disconnected::Why::TimedOut:
      return deviceFailure(fmt::format("{} did not finish within {:g} s, and was stopped", activity,
                                       std::chrono::duration<double>(timeout_).count()),
                           "if it is only slow, use smaller sizes or a longer timeout");
    case Disconnected::Why::Garbled:
      return deviceFailure(fmt::format("{} failed: the worker speaks another protocol", activity),
                           fmt::format("{} must come from the same build as this program", workerProgram()));
    case Disconnected::Why::Closed: break;
  }
  if (!WIFSIGNALED(status)) {
    return deviceFailure(
        fmt::format("{} failed: the worker exited with status {}", activity, WEXITSTATUS(status)));
  }
  return deviceFailure(
      fmt::format("{} crashed with {}", activity, describeSignal(WTERMSIG(status))),
      WTERMSIG(status) == SIGSEGV ? "the device 'interp' names an access out of bounds" : "");
}

int Connection::end() {
  int status = 0;
  if (!alive()) return status;
  kill(process_, SIGKILL);  // A worker that has died already keeps the status that it died with.
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  process_ = 0;
  return status;
}

}  // namespace ks
