/// The client's end of a worker: the process, and requests that fail with a message when it does.
#pragma once

#include "device/process.h"
#include "device/ssh.h"
#include "device/worker/protocol.h"

namespace ks {

/// The path of the program that serves a device.
std::string workerProgram();

/// A Diagnostic with `Cause::Device`.
std::unexpected<Diagnostic> deviceFailure(std::string message, std::string hint = {});
std::unexpected<Diagnostic> timedOut(std::string_view activity, std::chrono::milliseconds timeout);

/// The worker ends with this object, or before it if a request gets no reply.
class Connection {
 public:
  /// Starts the worker here, or through ssh if `device` is an address. Does not wait for it to get ready.
  static Result<std::unique_ptr<Connection>> start(std::string device, std::chrono::milliseconds timeout);

  Connection(std::string device, std::chrono::milliseconds timeout, std::optional<SshAddress> address);

  [[nodiscard]] bool alive() const { return process_.alive(); }

  /// Waits for the worker to get ready. A failure is the reason why the device is not available.
  Result<Greeting> greet(const std::stop_token& stop);
  /// The same, where a failure is a whole sentence that names the device.
  Result<> awaitWorker(const std::stop_token& stop);

  struct Call {
    std::string activity;  ///< The subject of a sentence on what went wrong: "kernel 'softmax'".
    Message request;
    std::optional<std::span<const std::byte>> upload;
    std::optional<std::span<std::byte>> download;
  };

  template <typename Answer = void>
  Result<Answer> call(const Call& call, const std::stop_token& stop) {
    KS_TRY(awaitWorker(stop));
    try {
      return exchange(call, stop).transform([]([[maybe_unused]] Message&& answer) {
        if constexpr (!std::is_void_v<Answer>) return answer.take<Answer>();
      });
    } catch (const Disconnected& lost) {
      return explain(lost, call.activity);
    }
  }

 private:
  Result<Message> exchange(const Call& call, const std::stop_token& stop);
  Result<Message> receiveReply();
  std::unexpected<Diagnostic> explain(const Disconnected& lost, std::string_view activity);
  std::unexpected<Diagnostic> explainSshExit(int status, std::string_view activity) const;
  std::unexpected<Diagnostic> refuseVersion(uint32_t version);

  std::string device_;
  std::chrono::milliseconds timeout_;
  std::optional<SshAddress> address_;  ///< If the process is ssh.
  Process process_;
  Channel channel_;
  std::optional<Greeting> greeting_;
};

}  // namespace ks
