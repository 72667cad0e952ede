// What only large tensors bring about, checked on the lowered graph.
#include <catch2/catch_test_macros.hpp>

#include "frontend/kernel.h"
#include "ir/affine.h"
#include "ir/verify.h"
#include "passes/pipeline.h"
#include "schedule/plan.h"
#include "syntax/uop.h"
#include "tests/support/must.h"

namespace ks {
namespace {

using test::must;

Program kernelFor(std::string_view target, const std::string& source) {
  Program program = must(readKernel({"f.py", source}, {"f"}));
  program.settings.target = must(findTarget(target));
  return program;
}

TEST_CASE("a product's local memories stay small, however deep or tall it is") {
  constexpr int64_t kMostElements = 1 << 21;
  for (const char* source : {
           "def f(a: f32[8, 400000], b: f32[400000, 1024]):\n    return a @ b\n",
           "def f(a: f32[100000, 4096], b: f32[4096, 512]):\n    return a @ b\n",
       }) {
    for (const char* target : {"x86-64-v3", "znver5"}) {
      INFO(source << target);
      const Program lowered = must(lower(kernelFor(target, source))).program;
      size_t locals = 0;
      for (const LinearKernel& kernel : lowered.kernels) {
        locals += kernel.locals.size();
        for (const Node local : kernel.locals)
          CHECK(elementCount(local.shape()).bounds().hi <= kMostElements);
      }
      CHECK(locals > 0);
    }
  }
}

TEST_CASE("prefetches leave a kernel's parameters in their order") {
  Program program = kernelFor("x86-64-v3", "def f(x: f32[4096, 4096]):\n    return x * 2\n");
  const Program fetching = must(lower(program)).program;
  REQUIRE(printUop(fetching).contains("prefetch("));
  program.settings.disabledRules = {"prefetch_ahead"};
  const Program plain = must(lower(program)).program;
  CHECK(namesOf(fetching.kernels[0].buffers) == namesOf(plain.kernels[0].buffers));
}

TEST_CASE("a loop with a narrow counter gets no ill-typed prefetch") {
  const Program program = must(readUop({"f.uop", R"(version 1
next_pass schedule
target x86-64-v3

%x = param([2048, 1024]) : f32
%out = buffer([2048, 1024]) : f32
%row = range(2048)
%start = mul(%row, 1024)
%i = range(1024)
%from = add(%start, %i)
%term = load(%x, %from)
%sum = reduce.add(%term, %i)
%count = const(128) : i32
%j = range(%count) : i32
%column = cast(%j) : index
%to = add(%start, %column)
%weight = cast(%j) : f32
%scaled = mul(%weight, %sum)
%once = exp(%scaled)
%twice = exp(%once)
%store = store(%out, %to, %twice)
%loops = end(%store, %row, %j)
%kernel = kernel(%loops)
%result = after(%out, %kernel)
sink(%result)
)"}));
  CHECK(verify(must(lower(program, {.untilPass = "overlap"})).program.root).has_value());
}

}  // namespace
}  // namespace ks
