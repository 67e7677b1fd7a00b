// An LLVM pass with a bug: it turns a signed division by a power of two into a shift, which rounds
// a negative number down and not towards zero.

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/PassPlugin.h"

using namespace llvm;

struct DivToShift : PassInfoMixin<DivToShift> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      if (I.getOpcode() != Instruction::SDiv)
        continue;
      auto *Divisor = dyn_cast<ConstantInt>(I.getOperand(1));
      if (!Divisor || Divisor->isNegative() || !Divisor->getValue().isPowerOf2())
        continue;
      I.replaceAllUsesWith(IRBuilder<>(&I).CreateAShr(I.getOperand(0), Divisor->getValue().logBase2()));
      I.eraseFromParent();
    }
    return PreservedAnalyses::none();
  }
};

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "DivToShift", "1", [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback(
                [](StringRef Name, FunctionPassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
                  if (Name == "div-to-shift")
                    Passes.addPass(DivToShift());
                  return Name == "div-to-shift";
                });
          }};
}
