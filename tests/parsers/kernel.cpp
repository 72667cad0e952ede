// Any text is refused as a kernel file, or gives a valid graph.
#include "frontend/kernel.h"

#include "tests/parsers/checks.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace ks;
  test::readAsFile(Notation::Kernel, {data, size}, [](const SourceFile& file) {
    kernelNames(file);
    return readKernel(file).transform(test::checkRoundTrip);
  });
  return 0;
}
