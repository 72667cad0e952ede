// Any text is refused as a rule file, or gives rules whose own text reads again.
#include "rewrite/rule_file.h"
#include "tests/parsers/checks.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace ks;
  test::readAsFile(Notation::Rules, {data, size}, [](const SourceFile& file) {
    return readRules(file).transform([](const std::vector<Rule>& rules) {
      for (const Rule& rule : rules)
        ensure(readRules({"listed", "again: " + rule.text}).has_value(), "a listed rule can be read");
    });
  });
  return 0;
}
