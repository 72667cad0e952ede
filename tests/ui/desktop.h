// An X server of a test's own, on which it starts the program and plays the user.
#pragma once

#include <chrono>
#include <csignal>
#include <optional>
#include <thread>

#include "tests/support/tools.h"

namespace ks::test {

/// Whether `holds` comes true within a time that even a very busy machine keeps to.
template <typename Condition>
bool eventually(Condition holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(90);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
  }
  return true;
}

/// A program that runs beside the test until it ends or its scope does.
class Process {
 public:
  explicit Process(std::vector<std::string> command) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, streams_.write("out", "").c_str(), O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, streams_.write("err", "").c_str(), O_WRONLY, 0);
    std::vector<char*> arguments;
    for (std::string& argument : command) arguments.push_back(argument.data());
    arguments.push_back(nullptr);
    const int error = posix_spawnp(&id_, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) FAIL("cannot start " << command[0]);
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() {
    if (status()) return;
    kill(id_, SIGTERM);
    waitpid(id_, nullptr, 0);
  }

  /// None while it runs.
  std::optional<int> status() {
    if (int status = 0; !status_ && waitpid(id_, &status, WNOHANG) == id_) {
      status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return status_;
  }
  std::string out() const { return streams_.read("out"); }
  std::string err() const { return streams_.read("err"); }

 private:
  TemporaryFolder streams_;
  pid_t id_ = 0;
  std::optional<int> status_;
};

class Desktop {
 public:
  Desktop() {
    REQUIRE(eventually([&] { return server_.out().ends_with('\n') || server_.status(); }));
    INFO(server_.err());
    REQUIRE(!server_.status());
    display_ = "DISPLAY=:" + std::to_string(std::stoi(server_.out()));
  }

  /// `command`, made to use this display even in a Wayland session.
  std::vector<std::string> here(std::vector<std::string> command) const {
    command.insert(command.begin(), {"env", "-u", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE=x11", display_});
    return command;
  }

  std::string xdotool(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), xdotool_);
    return runCommand(here(std::move(arguments))).out;
  }
  void press(std::vector<std::string> keys) const {
    keys.insert(keys.begin(), "key");
    xdotool(std::move(keys));
  }
  void type(const std::string& text) const { xdotool({"type", "--", text}); }
  void click(int x, int y) const {
    xdotool({"mousemove", std::to_string(x), std::to_string(y), "click", "1"});
  }

  /// Of the program's window. Empty until there is one.
  std::string title() const {
    return xdotool({"search", "--onlyvisible", "--name", " - Kernelscope$", "getwindowname"});
  }

 private:
  std::string xdotool_ = requireTool("xdotool");
  // Without -r, a key that a busy machine holds down too long would repeat.
  Process server_{{requireTool("Xvfb"), "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp",
                   "-noreset", "-r"}};
  std::string display_;
};

}  // namespace ks::test
