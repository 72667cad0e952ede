// The texts that the window makes for its panes.

#include "workspace/listings.h"

#include <catch2/catch_test_macros.hpp>

#include "ui/text/spirv_text.h"
#include "workspace/outline.h"

namespace ks::ui {
namespace {

constexpr const char* kWorkgroup = R"(version 1
next_pass render
%x = param([256]) : f32
%out0 = buffer([2]) : f32
%g = range.grid(2) : i32
%tile = define_shared([128], %g) : f32
%filler = range.block(4) : i32
%lane = range.warp(32) : i32
%1 = mul(%filler, 32) : i32
%2 = add(%1, %lane) : i32
%3 = mul(%g, 128) : i32
%4 = add(%3, %2) : i32
%5 = load(%x, %4) : f32
%6 = copy_async(%tile, %2, %5)
%7 = end(%6, %filler, %lane)
%8 = wait(%7)
%9 = barrier(%8)
%10 = after(%tile, %9) : f32[128]
%k = range.warp(32) : i32
%11 = load(%10, %k) : f32
%12 = reduce.add(%11, %k) : f32
%13 = store(%out0, %g, %12)
%14 = end(%13, %g)
%main = kernel(%14)
%15 = after(%out0, %main) : f32[2]
sink(%15)
)";

TEST_CASE("the loop nest shows what a workgroup shares and where it waits") {
  const Result<Program> program = readUop({"tile.uop", kWorkgroup});
  if (!program) FAIL(program.error().message);
  CHECK(outlineText(outlineOf(program->root)) == R"(kernel main
  for g in 0..2  (grid)
    define_shared tile: f32[128]
    for filler in 0..4  (block)
      for lane in 0..32  (warp)
        copy_async tile: f32 from x
    wait
    barrier
    reduce add
      for k in 0..32  (warp)
    store out0: f32
)");
}

TEST_CASE("narrowed SPIR-V keeps each instruction on its line") {
  const NarrowSpirv narrow = narrowSpirv(R"(               OpCapability Shader
       %main = OpFunction %void None %2
          %4 = OpLabel
               OpReturn
               OpFunctionEnd
)");
  CHECK(narrow.text ==
        "OpCapability Shader\n%main = OpFunction %void None %2\n%4 = OpLabel\n  OpReturn\nOpFunctionEnd\n");
  CHECK(narrow.firstFunctionLine == 1);
}

}  // namespace
}  // namespace ks::ui
