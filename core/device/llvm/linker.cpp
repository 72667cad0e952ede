#include "device/llvm/linker.h"

#include <llvm/ExecutionEngine/Orc/LLJIT.h>

#include "device/llvm/refusal.h"

namespace ks {
namespace {

std::unexpected<Diagnostic> cannotLink(const std::string& earlier, llvm::Error error) {
  return refuse("cannot link the code: " + earlier + llvm::toString(std::move(error)));
}

}  // namespace

Linker::Linker() = default;
Linker::~Linker() = default;

Result<> Linker::start() {
  auto jit = llvm::orc::LLJITBuilder()
                 .setLinkProcessSymbolsByDefault(false)
                 .setPlatformSetUp(llvm::orc::setUpInactivePlatform)
                 .create();
  if (!jit) return cannotLink(errors_, jit.takeError());
  jit_ = std::move(*jit);
  jit_->getExecutionSession().setErrorReporter(
      [this](llvm::Error error) { errors_ += llvm::toString(std::move(error)) + "; "; });
  return {};
}

Result<> Linker::load(const std::vector<std::string>& objects) {
  errors_.clear();
  if (!jit_) KS_TRY(start());
  if (llvm::Error error = jit_->getMainJITDylib().clear()) return cannotLink(errors_, std::move(error));
  for (const std::string& object : objects) {
    if (llvm::Error error = jit_->addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(object)))
      return cannotLink(errors_, std::move(error));
  }
  return {};
}

Result<void*> Linker::find(const std::string& function) {
  auto address = jit_->lookup(function);
  if (!address) return cannotLink(errors_, address.takeError());
  return address->toPtr<void*>();
}

}  // namespace ks
