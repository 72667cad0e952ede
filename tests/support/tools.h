// What tests need from outside the process: other programs, and a folder to give them files in.
#pragma once

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ks::test {

/// Ends the test for lack of `what`: as skipped, or as failed when the variable CI is set.
inline void skipWithout(std::string_view what) {
  const char* ci = std::getenv("CI");
  if (ci != nullptr && *ci != '\0') FAIL("CI must provide " << what);
  SKIP("needs " << what);
}

/// The path of the program `name` on PATH. Without it the test ends, as in `skipWithout`.
inline std::string requireTool(std::string_view name) {
  const char* path = std::getenv("PATH");
  for (const auto folder : std::views::split(std::string_view(path != nullptr ? path : ""), ':')) {
    const auto tool = std::filesystem::path(std::string_view(folder)) / name;
    if (access(tool.c_str(), X_OK) == 0 && !std::filesystem::is_directory(tool)) return tool;
  }
  skipWithout(name);
  return {};
}

/// A new, empty folder, removed with all that is in it at the end of the scope.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string name = std::filesystem::temp_directory_path() / "kernelscope-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) FAIL("cannot make the folder " << name);
    path_ = name;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string path() const { return path_; }
  std::string path(std::string_view name) const { return path_ / name; }

  /// Writes a file and returns its path.
  std::string write(std::string_view name, std::string_view bytes) const {
    std::ofstream file(path(name), std::ios::binary);
    if (!(file << bytes).flush()) FAIL("cannot write " << path(name));
    return path(name);
  }

  std::string read(std::string_view name) const {
    std::ifstream file(path(name), std::ios::binary);
    if (!file) FAIL("cannot read " << path(name));
    return {std::istreambuf_iterator<char>(file), {}};
  }

 private:
  std::filesystem::path path_;
};

struct Finished {
  int status = 0;  ///< The exit status, or 128 plus the signal that ended the program.
  std::string out;
  std::string err;
};

/// Runs a program (a path, or a name on PATH) with no shell in between, and waits for it.
inline Finished runCommand(std::vector<std::string> command, std::string_view input = {}) {
  // Files, unlike pipes, never fill up while we wait.
  const TemporaryFolder streams;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, streams.write("in", input).c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, streams.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, streams.write("err", "").c_str(), O_WRONLY, 0);

  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) FAIL("cannot start " << command[0] << ": " << std::generic_category().message(error));

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) FAIL("lost track of " << command[0]);
  }
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .out = streams.read("out"),
          .err = streams.read("err")};
}

}  // namespace ks::test
