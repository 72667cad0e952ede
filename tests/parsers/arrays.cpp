// Any bytes are refused as a .npy or .npz file, or give arrays that hold as many elements as they claim.
#include "syntax/npy.h"
#include "syntax/npz.h"

namespace {

void check(ks::Result<ks::Array> array) {
  if (!array) return;
  ks::restoreDType(*array, {ks::Scalar::BF16});
  ks::ensure(std::ssize(array->bytes) == array->size() * array->dtype.bytes(),
             "an array is as large as its shape");
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const ks::SourceFile file{"fuzzed", {data, size}};
  check(ks::parseNpy(file));
  for (const std::string& name : ks::listNpz(file).value_or(std::vector<std::string>()))
    check(ks::parseNpz(file, name));
  return 0;
}
