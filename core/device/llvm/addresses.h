/// Gives each load and store an address that costs its loop next to nothing.
#pragma once

namespace llvm {
class Function;
}

namespace ks {

/// Does the work of LLVM's `indvars` and `loop-reduce`. Those search for a loop's recurrences and then for
/// the best way to count them, which takes a third of a kernel's compile time. Our offsets are sums of
/// multiples already, so it is enough to sort their terms: what a loop does not change is added before that
/// loop, an innermost loop steps a pointer, and the constant stays at the access, where the instruction has
/// room for it. Any other kind of address is left as it is.
void reduceAddresses(llvm::Function& function);

}  // namespace ks
