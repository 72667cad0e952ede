// Any text is refused as a graph file, or can be printed and read again.
#include "tests/parsers/checks.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace ks;
  test::readAsFile(Notation::Graph, {data, size},
                   [](const SourceFile& file) { return readUop(file).transform(test::checkRoundTrip); });
  return 0;
}
