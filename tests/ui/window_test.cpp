// The real program in a real window, worked with keys and clicks.

#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/ui/desktop.h"

namespace ks::test {
namespace {

using Catch::Matchers::ContainsSubstring;

const std::string kKernel = "def double(x: f32[4] = [1, 2, 3, 4]):\n    return x * 2";

/// The window fills the desktop, with `double.py` open in it.
class Session : public Desktop {
 public:
  Session() {
    awaitTitle("double.py - Lowered");
    xdotool({"search", "--name", " - Kernelscope$", "windowmove", "0", "0", "windowfocus"});
  }

  void awaitTitle(const std::string& part) {
    eventually([&] { return title().contains(part) || program.status(); });
    INFO(program.err());
    REQUIRE_THAT(title(), ContainsSubstring(part));
  }

  /// Enters a line in the REPL panel, and waits for the transcript to show `part` after it.
  void ask(const std::string& line, const std::string& part) {
    const size_t known = program.out().size();
    press({"ctrl+3"});
    type(line + "\n");
    eventually([&] { return program.out().substr(known).contains(part) || program.status(); });
    INFO(program.err());
    REQUIRE_THAT(program.out().substr(known), ContainsSubstring(part));
  }

  TemporaryFolder folder;
  Process program{here({KERNELSCOPE_PROGRAM, folder.write("double.py", kKernel), "--size", "1366x768",
                        "--scale", "1", "--script", folder.write("script", "")})};
};

TEST_CASE_METHOD(Session, "a kernel is edited, stepped through and run in the window") {
  // A mistake is reported, and the last good lowering can still be stepped through and copied.
  click(200, 300);
  type(" + oops");
  awaitTitle("double.py* - 1 error");
  press({"ctrl+F7", "F8", "F8"});
  click(880, 250);
  press({"ctrl+a", "ctrl+c", "ctrl+1", "ctrl+z", "ctrl+z"});
  awaitTitle("double.py - Lowered");
  ask(":step", "step 2/");

  press({"F8", "F8", "F7"});
  ask(":step", "step 3/");
  constexpr int kTimelineButtons = 467;
  click(378, kTimelineButtons);
  ask(":step", "step 0/");
  click(453, kTimelineButtons);
  ask(":step", "step 1/");

  press({"ctrl+1", "ctrl+End", "shift+ctrl+Left"});
  type("x + 0.5");
  press({"ctrl+s"});
  CHECK(eventually([&] { return folder.read("double.py").ends_with("return x * x + 0.5"); }));
  click(1315, 21);
  awaitTitle("double.py - Correct");
  ask(":run", "[ 1.5  4.5  9.5 16.5]");

  press({"ctrl+1", "ctrl+End"});
  type(" + 1");
  awaitTitle("double.py* - Lowered");
  press({"ctrl+Return"});
  awaitTitle("double.py* - Correct");

  press({"ctrl+a", "ctrl+v", "ctrl+s"});
  CHECK(eventually([&] { return folder.read("double.py").contains("define void @"); }));
  press({"ctrl+q"});
  REQUIRE(eventually([&] { return program.status(); }));
  CHECK(program.status() == 0);
}

TEST_CASE_METHOD(Session, "opening and closing ask before they lose text") {
  const std::string other = folder.write("other.py", "def same(x: f32[2]):\n    return x\n");
  click(200, 300);
  type("1");
  press({"ctrl+q", "Escape"});
  ask(":source", "x * 21");

  press({"ctrl+o", "ctrl+a"});
  type(other + "\n");
  CHECK(folder.read("double.py") == kKernel);
  press({"Return"});
  awaitTitle("other.py - Lowered");
  CHECK(folder.read("double.py") == kKernel + "1");

  // Saving over another file takes a second Enter.
  press({"ctrl+shift+s", "ctrl+a"});
  type(folder.path("double.py") + "\n");
  press({"Escape"});
  ask(":source", "def same");
  CHECK(folder.read("double.py") == kKernel + "1");
}

TEST_CASE("a script drives the window, and a screenshot ends it") {
  const Desktop desktop;
  const TemporaryFolder folder;
  const Finished finished = runCommand(
      desktop.here({KERNELSCOPE_PROGRAM, folder.write("double.py", kKernel), "--size", "801x600", "--script",
                    folder.write("script", ":step 1\n:run\n"), "--screenshot", folder.path("window.png")}));
  INFO(finished.err);
  REQUIRE(finished.status == 0);
  CHECK_THAT(finished.out, ContainsSubstring("step 1/") && ContainsSubstring("[2. 4. 6. 8.]"));
  const std::string picture = folder.read("window.png");
  CHECK(picture.substr(12, 12) == std::string("IHDR\0\0\x03\x21\0\0\x02\x58", 12));
  CHECK(picture.size() > 20'000);  // A blank picture packs into a tenth of that.
}

}  // namespace
}  // namespace ks::test
