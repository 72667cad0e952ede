/// The one object behind the window, the REPL and the command line: commands go in, snapshots come out.
#pragma once

#include <functional>
#include <memory>

#include "workspace/commands.h"
#include "workspace/snapshot.h"

namespace ks {

/// Every method may be called from any thread. The work happens on threads of the workspace's own: one
/// edits and lowers, one runs kernels and one carries out REPL lines, so a kernel that hangs stops neither
/// editing nor stepping.
class Workspace {
 public:
  enum class Mode : uint8_t {
    Live,      ///< Keeps the whole snapshot up to date, for a window.
    OnDemand,  ///< Computes only what a command needs.
  };

  explicit Workspace(Mode mode = Mode::Live);
  /// Cancels what is under way.
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  /// Returns at once. Of a burst of edits or steps, only the last is lowered.
  void send(Command command);
  /// Sends a command and waits until the snapshot shows all that follows from it.
  Result<> perform(Command command);

  [[nodiscard]] std::shared_ptr<const Snapshot> snapshot() const;
  /// Whether every command has been carried out, runs and REPL lines too. Ask this first: a snapshot
  /// taken afterwards holds their results.
  [[nodiscard]] bool idle() const;
  /// `wake` is called on one of the workspace's threads after each new snapshot, and when it falls idle.
  /// Once this returns, the callback that it replaces is never called again.
  void onChange(std::function<void()> wake);

 private:
  class Threads;
  std::unique_ptr<Threads> threads_;
};

}  // namespace ks
