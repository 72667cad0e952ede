// The suites on a device that the other tests cannot count on. They are hidden, and run only by their tag:
//
//     KERNELSCOPE_TEST_DEVICE=cuda build/tests/device/client/test_device '[suites]'

#include <cstdlib>

#include "tests/device/memory_suite.h"
#include "tests/device/op_suite.h"
#include "tests/device/programs.h"
#include "tests/device/workgroup_suite.h"

using namespace ks;
using namespace ks::test;

TEST_CASE("the device that KERNELSCOPE_TEST_DEVICE names passes every suite", "[.suites]") {
  const char* name = std::getenv("KERNELSCOPE_TEST_DEVICE");
  REQUIRE(name != nullptr);
  const Target target = must(deviceTarget(name));
  const std::unique_ptr<Device> device = must(openDevice(name));
  SECTION("scalars") { checkOpSuite(*device, target); }
  SECTION("vectors") { checkOpSuite(*device, target, {.lanes = 4}); }
  SECTION("memory") { checkMemorySuite(*device, target); }
  SECTION("workgroups") {
    if (target.isGpu()) checkWorkgroupSuite(*device, target);
  }
}
