#include "device/llvm/compiler.h"

#include <algorithm>
#include <array>

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include "device/llvm/linker.h"

namespace ks {
namespace {

/// The code arrives tiled, unrolled, vectorised and hoisted. What is left is to inline raw code, to put
/// registers into SSA form, to widen the loop counters and to tidy up.
constexpr const char* kPasses =
    "always-inline,function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(licm),loop(indvars),instcombine<no-verify-fixpoint>)";

/// The extensions that compiled arithmetic can come to use. A virtual machine hides many of the others.
constexpr auto kArithmeticFeatures = std::to_array<std::string_view>(
    {"sse", "ssse", "avx", "fma", "f16c", "bmi", "lzcnt", "popcnt", "movbe", "gfni", "sve"});

std::unexpected<Diagnostic> refuse(std::string message, std::string hint = {}) {
  return std::unexpected(Diagnostic{.message = std::move(message), .hint = std::move(hint)});
}

std::unexpected<Diagnostic> refuse(llvm::Error error) { return refuse(llvm::toString(std::move(error))); }

Diagnostic syntaxError(const llvm::SMDiagnostic& error) {
  return {.message = "LLVM cannot read the code: " + error.getMessage().str(),
          .place = Place{.file = "<llvm>",
                         .line = error.getLineNo(),
                         .column = error.getColumnNo() + 1,
                         .lineText = error.getLineContents().str()}};
}

/// One module on its way from text to machine code.
class Compilation {
 public:
  Result<> read(const Module& source) {
    llvm::SMDiagnostic error;
    module_ = llvm::parseAssemblyString(source.text, error, context_);
    if (!module_) return std::unexpected(syntaxError(error));
    std::string faults;
    llvm::raw_string_ostream stream(faults);
    if (llvm::verifyModule(*module_, &stream)) return refuse("LLVM's verifier rejects the code: " + faults);
    return chooseMachine(source.target);
  }

  Result<> checkRunsHere(const std::string& target) const {
    const std::string refusal = "this processor cannot run code for " + target + ": ";
    const std::string hint = "use --target host, or emit the code and run it elsewhere";
    if (!isHostArchitecture()) return refuse(refusal + "that is another architecture", hint);
    std::vector<std::string> missing;
    for (const auto& feature : llvm::sys::getHostCPUFeatures()) {
      const std::string name = feature.getKey().str();
      const auto namesIt = [&](std::string_view prefix) { return name.starts_with(prefix); };
      if (feature.getValue() || std::ranges::none_of(kArithmeticFeatures, namesIt)) continue;
      if (machine_->getMCSubtargetInfo()->checkFeatures("+" + name)) missing.push_back(name);
    }
    std::ranges::sort(missing);
    if (!missing.empty()) return refuse(refusal + "it lacks " + llvm::join(missing, ", "), hint);
    return {};
  }

  /// Adds the function `ENTRY.call`, which has the one signature that C++ can call every kernel by.
  Result<JitKernel> addCaller(const std::string& entry) {
    llvm::Function* kernel = module_->getFunction(entry);
    llvm::IRBuilder<> builder(context_);
    llvm::Type* slot = builder.getInt64Ty();
    const size_t count = kernel != nullptr ? kernel->arg_size() : 0;
    if (count < 2 || kernel->getArg(count - 2)->getType() != slot ||
        kernel->getArg(count - 1)->getType() != slot) {
      return refuse("the code has no function @" + entry + " whose last parameters are two i64");
    }
    auto* type = llvm::FunctionType::get(builder.getVoidTy(), {builder.getPtrTy(), slot, slot}, false);
    auto* caller = llvm::Function::Create(type, llvm::Function::ExternalLinkage, entry + ".call", *module_);
    caller->addFnAttrs(llvm::AttrBuilder(context_, kernel->getAttributes().getFnAttrs()));
    builder.SetInsertPoint(llvm::BasicBlock::Create(context_, "", caller));
    std::vector<llvm::Value*> arguments;
    for (size_t i = 0; i + 2 < count; ++i) {
      llvm::Value* address = builder.CreateConstGEP1_64(slot, caller->getArg(0), i);
      arguments.push_back(builder.CreateLoad(kernel->getArg(i)->getType(), address));
    }
    arguments.insert(arguments.end(), {caller->getArg(1), caller->getArg(2)});
    builder.CreateCall(kernel, arguments);
    builder.CreateRetVoid();
    return JitKernel{.arguments = count - 2};
  }

  Result<std::string> generate(MachineFormat format) {
    KS_TRY(optimise());
    llvm::SmallString<0> bytes;
    llvm::raw_svector_ostream stream(bytes);
    llvm::legacy::PassManager passes;
    using enum llvm::CodeGenFileType;
    if (machine_->addPassesToEmitFile(passes, stream, nullptr,
                                      format == MachineFormat::Object ? ObjectFile : AssemblyFile)) {
      return refuse("LLVM cannot write this format for the target");
    }
    passes.run(*module_);
    return std::string(bytes.str());
  }

 private:
  [[nodiscard]] bool isHostArchitecture() const {
    return module_->getTargetTriple().getArch() == llvm::Triple(llvm::sys::getProcessTriple()).getArch();
  }

  Result<> chooseMachine(const std::string& target) {
    std::string processor = target;
    llvm::SubtargetFeatures features;
    if (target == "host") {
      if (!isHostArchitecture()) return refuse("the code was made for a host of another architecture");
      processor = llvm::sys::getHostCPUName();
      for (const auto& feature : llvm::sys::getHostCPUFeatures()) {
        features.AddFeature(feature.getKey(), feature.getValue());
      }
    }
    // Also `apple-m1` runs under this system's conventions if the architecture is ours.
    if (isHostArchitecture()) module_->setTargetTriple(llvm::Triple(llvm::sys::getProcessTriple()));
    const llvm::Triple triple = module_->getTargetTriple();
    std::string error;
    const llvm::Target* backend = llvm::TargetRegistry::lookupTarget(triple, error);
    if (backend == nullptr) return refuse(error);
    const std::unique_ptr<llvm::MCSubtargetInfo> known(backend->createMCSubtargetInfo(triple, "", ""));
    if (!known->isCPUStringValid(processor)) return refuse("LLVM knows no processor '" + processor + "'");
    llvm::TargetOptions options;
    options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
    options.MCOptions.AsmVerbose = true;  // Marks loops and spills, and spells out constants.
    machine_.reset(
        backend->createTargetMachine(triple, processor, features.getString(), options, llvm::Reloc::PIC_));
    module_->setDataLayout(machine_->createDataLayout());
    return {};
  }

  /// Through the C interface, whose header is a fraction of PassBuilder's.
  Result<> optimise() {
    const std::unique_ptr<LLVMOpaquePassBuilderOptions, decltype(&LLVMDisposePassBuilderOptions)> options(
        LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
    auto* machine = reinterpret_cast<LLVMTargetMachineRef>(machine_.get());
    LLVMErrorRef error = LLVMRunPasses(llvm::wrap(module_.get()), kPasses, machine, options.get());
    if (error != nullptr) return refuse(llvm::unwrap(error));
    return {};
  }

  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
  std::unique_ptr<llvm::TargetMachine> machine_;
};

class OrcCompiler final : public LlvmCompiler {
 public:
  [[nodiscard]] std::string describe() const override {
    return llvm::sys::getHostCPUName().str() + ", LLVM " LLVM_VERSION_STRING;
  }

  Result<std::vector<JitKernel>> load(const Module& module) override {
    Compilation compilation;
    KS_TRY(compilation.read(module));
    KS_TRY(compilation.checkRunsHere(module.target));
    std::vector<JitKernel> kernels;
    for (const std::string& entry : module.entries) {
      KS_TRY(compilation.addCaller(entry).transform([&](JitKernel kernel) { kernels.push_back(kernel); }));
    }
    KS_TRY(compilation.generate(MachineFormat::Object).and_then([&](const auto& object) {
      return linker_.load(object);
    }));
    for (size_t i = 0; i < kernels.size(); ++i) {
      const Result<void*> address = linker_.find(module.entries[i] + ".call");
      KS_TRY(address);
      kernels[i].entry = reinterpret_cast<JitKernel::Entry>(*address);
    }
    return kernels;
  }

  Result<std::string> translate(const Module& module, MachineFormat format) override {
    Compilation compilation;
    KS_TRY(compilation.read(module));
    return compilation.generate(format);
  }

 private:
  Linker linker_;
};

}  // namespace
}  // namespace ks

ks::LlvmCompiler* ksMakeLlvmCompiler() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  LLVMInitializeX86AsmParser();  // Raw code may hold inline assembly.
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
  LLVMInitializeAArch64AsmParser();
  return std::make_unique<ks::OrcCompiler>().release();
}
