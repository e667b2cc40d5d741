#pragma once

#include <functional>
#include <memory>

#include "arm_compute/detail/function.h"
#include "arm_compute/runtime/IOperator.h"

// An operator follows the recipe of a function. The recipe's tensors are stand-ins, one for each
// slot, and each run points them at the tensors of its pack.

namespace arm_compute {
namespace detail {

class Slots;
using OperatorRecipe = std::function<void(Builder&, Slots&)>;

/// The stand-in for a slot, or nothing if `info` is null. Only `configure` and `validate` look at
/// what that points to.
Operand in_slot(Slots& slots, int slot, const ITensorInfo* info);

Status validate_operator(Target target, const char* name, const OperatorRecipe& recipe);

/// Any number of threads may run one at once.
class Operator : public experimental::INEOperator {
 public:
  Operator();
  Operator(Operator&& other) noexcept;
  Operator& operator=(Operator&& other) noexcept;
  ~Operator() override;

  void run(ITensorPack& tensors) override;
  void prepare(ITensorPack& constants) override;
  /// Slots of size 0, since Junco plans its own memory. Programs index the list by fixed numbers.
  experimental::MemoryRequirements workspace() const override;
  /// Takes up a new quantization of constant weights. A run notices that of any other tensor.
  void update_quantization_parameters(ITensorPack& tensors);
  bool is_configured() const { return configured_ != nullptr; }

 protected:
  void bind(Target target, const char* name, OperatorRecipe recipe);

 private:
  struct Configured;
  Configured& configured();
  std::unique_ptr<Configured> configured_;
};

struct CpuOperator : Operator {
  static Target target() { return {"Cpu", "cpu"}; }
};

/// An operator that is named and placed as functions of that kind are.
template <class Kind>
struct OperatorLike : Operator {
  static Target target() { return Kind::target(); }
};

/// The types of a parameter list in an operator's `configure`.
namespace on_operands {
using In = const ITensorInfo*;
using Out = ITensorInfo*;
}  // namespace on_operands

}  // namespace detail
}  // namespace arm_compute

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameter lists.

/// In an operator's call of a recipe: the tensor in slot `ACL_<slot>`.
#define JUNCO_ACL_SLOT(slot, info) in_slot(slots, ACL_##slot, info)

#define JUNCO_ACL_UNARY_SLOTS JUNCO_ACL_SLOT(SRC, input), JUNCO_ACL_SLOT(DST, output)
#define JUNCO_ACL_BINARY_SLOTS \
  JUNCO_ACL_SLOT(SRC_0, a), JUNCO_ACL_SLOT(SRC_1, b), JUNCO_ACL_SLOT(DST, output)

/// `detail::on_operands::<Name>Operator<Base>`, whose `configure` and `validate` make `call` with
/// `builder`.
#define JUNCO_ACL_OPERATOR_FORM(Name, parameters, call)                                 \
  namespace detail {                                                                    \
  namespace on_infos {                                                                  \
  template <class Base>                                                                 \
  struct Name##Operator {                                                               \
    static Status validate parameters {                                                 \
      return validate_operator(Base::target(), #Name,                                   \
                               [&](Builder& builder, Slots& slots) { call; });          \
    }                                                                                   \
  };                                                                                    \
  }                                                                                     \
  namespace on_operands {                                                               \
  template <class Base>                                                                 \
  struct Name##Operator : Base, on_infos::Name##Operator<Base> {                        \
    void configure parameters {                                                         \
      this->bind(Base::target(), #Name, [=](Builder& builder, Slots& slots) { call; }); \
    }                                                                                   \
  };                                                                                    \
  }                                                                                     \
  }

/// The class `experimental::op::Cpu<Name>`, which also has the static members of `Queries`.
#define JUNCO_ACL_OPERATOR_CLASS(Name, Queries, parameters, call)                    \
  JUNCO_ACL_OPERATOR_FORM(Name, parameters, call)                                    \
  namespace experimental {                                                           \
  namespace op {                                                                     \
  class Cpu##Name : public detail::on_operands::Name##Operator<detail::CpuOperator>, \
                    public Queries {};                                               \
  }                                                                                  \
  }

#define JUNCO_ACL_OPERATOR(Name, parameters, call) \
  JUNCO_ACL_OPERATOR_CLASS(Name, detail::NoQueries, parameters, call)

// The older operators `experimental::NE<Name>` and `experimental::CL<Name>`, of a form.
#define JUNCO_ACL_NE_OPERATOR(Name)                                                               \
  namespace experimental {                                                                        \
  class NE##Name                                                                                  \
      : public detail::on_operands::Name##Operator<detail::OperatorLike<detail::CpuFunction>> {}; \
  }
#define JUNCO_ACL_CL_OPERATOR(Name)                                                            \
  namespace experimental {                                                                     \
  class CL##Name                                                                               \
      : public detail::OnDevice<                                                               \
            detail::on_operands::Name##Operator<detail::OperatorLike<detail::ClFunction>>> {}; \
  }

// NOLINTEND(bugprone-macro-parentheses)
