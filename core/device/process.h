/// Child processes.
#pragma once

#include <chrono>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

namespace ks {

/// The descriptors that become a child's standard streams.
struct Streams {
  int input = 0;
  int output = 1;
  std::optional<int> errors;  ///< Without it the child writes to ours.
};

/// Starts a program, which is looked for on PATH unless it is a path. Returns an error number, or 0.
int spawn(pid_t& id, std::vector<std::string> command, Streams streams);

/// A child whose standard input and output are one socket.
class Process {
 public:
  enum class Errors : uint8_t { Shown, Kept };

  /// Looks for the program on PATH unless it is a path. Throws `std::system_error` if it cannot start.
  Process(std::vector<std::string> command, Errors errors);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] bool alive() const { return id_ != 0; }
  /// Our end, which does not block.
  [[nodiscard]] int socket() const { return socket_; }

  /// Kills it unless it ends by itself within `grace`, and returns its status as `waitpid` gives it.
  int end(std::chrono::milliseconds grace = {});
  /// The last that it wrote to standard error, if that is kept, as one line of plain text.
  [[nodiscard]] std::string lastWords() const;

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> errors_{nullptr, std::fclose};
  pid_t id_ = 0;
  int socket_ = -1;
};

}  // namespace ks
