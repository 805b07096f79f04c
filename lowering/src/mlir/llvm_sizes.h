// Keeps from MLIR's importer the types and constants of LLVM IR on which it would spend endless time or memory.

#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/TypeFinder.h"

class Sizes {
public:
  // Says which limit the module passes, or nothing.
  std::string check(llvm::Module &module) {
    llvm::TypeFinder structs;
    structs.run(module, false);
    for (llvm::StructType *type : structs)
      measure(type, 0);
    for (llvm::Function &function : module)
      for (llvm::Instruction &instruction : llvm::instructions(function))
        for (llvm::Value *operand : instruction.operands())
          if (measure(operand->getType(), 0).longest > MAX_ELEMENTS)
            fault = "an operand has at most " + std::to_string(MAX_ELEMENTS) + " elements, and one in `" +
                    function.getName().str() + "` has more";
    return fault;
  }

  // Long runs of zeros in globals become `undef`, which is laid out as zeros too, and which the importer leaves whole.
  void hideLongZeros(llvm::Module &module) {
    for (llvm::GlobalVariable &global : module.globals())
      if (global.hasInitializer() && !global.getName().starts_with("llvm."))
        global.setInitializer(withoutLongZeros(global.getInitializer()));
  }

private:
  static constexpr uint64_t MAX_DEPTH = 1000, MAX_PARTS = 1 << 20, MAX_ELEMENTS = 1 << 20, LONG_RUN = 4096;

  // Of a type with its named structs written out. `longest` is the length of its longest array or vector.
  struct Extent {
    uint64_t depth = 0, parts = 1, longest = 0;
  };

  llvm::DenseMap<llvm::Type *, Extent> known;
  std::string fault;

  Extent measure(llvm::Type *type, uint64_t level) {
    if (type->subtypes().empty() || !fault.empty())
      return {};
    if (auto found = known.find(type); found != known.end())
      return found->second;
    Extent whole;
    if (auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
      whole.longest = vector->getNumElements();
    else if (type->isArrayTy())
      whole.longest = type->getArrayNumElements();
    for (llvm::Type *inner : level > MAX_DEPTH ? llvm::ArrayRef<llvm::Type *>() : type->subtypes()) {
      Extent part = measure(inner, level + 1);
      whole = {std::max(whole.depth, part.depth + 1), whole.parts + part.parts, std::max(whole.longest, part.longest)};
    }
    if (level + whole.depth > MAX_DEPTH)
      fault = "a type is nested more than " + std::to_string(MAX_DEPTH) + " deep";
    else if (whole.parts > MAX_PARTS)
      fault = "a type has at most " + std::to_string(MAX_PARTS) + " parts, with its named structs written out";
    return known[type] = whole;
  }

  llvm::Constant *withoutLongZeros(llvm::Constant *constant) {
    llvm::Type *type = constant->getType();
    if (!type->isAggregateType() || measure(type, 0).longest < LONG_RUN)
      return constant;
    if (llvm::isa<llvm::ConstantAggregateZero>(constant))
      return llvm::UndefValue::get(type);
    if (!llvm::isa<llvm::ConstantAggregate>(constant))
      return constant;
    llvm::SmallVector<llvm::Constant *> parts;
    for (llvm::Value *part : constant->operands())
      parts.push_back(withoutLongZeros(llvm::cast<llvm::Constant>(part)));
    if (auto *array = llvm::dyn_cast<llvm::ArrayType>(type))
      return llvm::ConstantArray::get(array, parts);
    return llvm::ConstantStruct::get(llvm::cast<llvm::StructType>(type), parts);
  }
};
