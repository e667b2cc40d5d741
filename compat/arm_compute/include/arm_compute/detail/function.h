#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "arm_compute/core/Helpers.h"
#include "arm_compute/core/KernelDescriptors.h"
#include "arm_compute/runtime/IFunction.h"
#include "arm_compute/runtime/Scheduler.h"
#include "arm_compute/runtime/Tensor.h"

// Each function is declared once, with JUNCO_ACL_FUNCTION. Its `validate`, `configure` and `run`
// all come from one recipe in the library, `build_<Name>`, which adds Junco operators to a graph.

namespace arm_compute {
namespace detail {

class Builder;
using Recipe = std::function<void(Builder&)>;

/// A tensor as `configure` is given it, its description as `validate` is, or neither.
struct Operand {
  Operand() = default;
  Operand(const ITensor* given) : tensor(given) {}
  Operand(const ITensorInfo* given) : description(given) {}
  explicit operator bool() const { return tensor != nullptr || description != nullptr; }

  const ITensor* tensor = nullptr;
  const ITensorInfo* description = nullptr;
};

struct Operands : std::vector<Operand> {
  template <class T>
  Operands(const std::vector<T*>& given) : std::vector<Operand>(given.begin(), given.end()) {}
};

// The types of a parameter list: in a recipe, in `validate` and in `configure`.
using In = Operand;
using Out = Operand;
using ConstTensors = const Operands&;
using Tensors = const Operands&;

namespace on_infos {
using In = const ITensorInfo*;
using Out = const ITensorInfo*;
using ConstTensors = const std::vector<const ITensorInfo*>&;
using Tensors = const std::vector<ITensorInfo*>&;
}  // namespace on_infos

namespace on_tensors {
using In = const ITensor*;
using Out = ITensor*;
using ConstTensors = const std::vector<const ITensor*>&;
using Tensors = const std::vector<ITensor*>&;
}  // namespace on_tensors

/// What the CL functions take first, if they like. Junco keeps its programs by itself.
class CompileContext {};

/// Where functions run.
struct Target {
  const char* prefix;   ///< of their names
  const char* backend;  ///< Junco's name for it
};

Status validate(Target target, const char* name, const Recipe& recipe);

class Function : public IFunction {
 public:
  Function(const std::shared_ptr<IMemoryManager>& manager = nullptr,
           IWeightsManager* weights_manager = nullptr);
  Function(IRuntimeContext* context);
  Function(Function&& other) noexcept;
  Function& operator=(Function&& other) noexcept;
  ~Function() override;

  void run() override;
  void prepare() override;
  /// Takes up a new quantization of constant weights. A run notices that of any other tensor.
  void update_quantization_parameters();

 protected:
  void bind(Target target, const char* name, Recipe recipe);

 private:
  struct Configured;
  Configured& configured();
  std::unique_ptr<Configured> configured_;
};

struct CpuFunction : Function {
  using Function::Function;
  static Target target() { return {"NE", "cpu"}; }
};

struct ClFunction : Function {
  using Function::Function;
  static Target target() { return {"CL", "opencl"}; }
};

struct NoQueries {};

/// Gives a form a setting that its users choose as a template argument.
template <class Base, class T, T value>
struct With : Base {
  using Base::Base;
  static T setting() { return value; }
};

/// Lets `configure` take a compile context before its other arguments.
template <class Form>
struct OnDevice : Form {
  using Form::configure;
  using Form::Form;

  template <class... Arguments>
  void configure(const CompileContext&, Arguments&&... arguments) {
    Form::configure(std::forward<Arguments>(arguments)...);
  }
};

/// A function with the parameter lists of two forms.
template <class First, template <class> class Second>
struct Overloaded : Second<First> {
  using Both = Second<First>;
  using Both::Both;
  using Both::configure;
  using Both::validate;
  using First::configure;
  using First::validate;
};

}  // namespace detail
}  // namespace arm_compute

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameter lists.

#define JUNCO_ACL_LIST(...) __VA_ARGS__

/// `detail::on_tensors::Form<Base>`, whose `configure` and `validate` make `call` with `builder`.
#define JUNCO_ACL_FORM(Form, name, parameters, call)                                  \
  namespace detail {                                                                  \
  namespace on_infos {                                                                \
  template <class Base>                                                               \
  struct Form {                                                                       \
    static Status validate parameters {                                               \
      return detail::validate(Base::target(), name, [&](Builder& builder) { call; }); \
    }                                                                                 \
  };                                                                                  \
  }                                                                                   \
  namespace on_tensors {                                                              \
  template <class Base>                                                               \
  struct Form : Base, on_infos::Form<Base> {                                          \
    using Base::Base;                                                                 \
    using on_infos::Form<Base>::validate;                                             \
    void configure parameters {                                                       \
      this->bind(Base::target(), name, [=](Builder& builder) { call; });              \
    }                                                                                 \
  };                                                                                  \
  }                                                                                   \
  }

/// Declares the recipe `build_<Name>`, and the form `<Name>Form` that calls it.
#define JUNCO_ACL_RECIPE(Name, parameters, arguments)             \
  namespace detail {                                              \
  void build_##Name(Builder& builder, JUNCO_ACL_LIST parameters); \
  }                                                               \
  JUNCO_ACL_FORM(Name##Form, #Name, parameters, build_##Name(builder, JUNCO_ACL_LIST arguments))

/// The classes NE<Name> and CL<Name>, of `<Name>Form` and the static members of `Queries`.
#define JUNCO_ACL_CLASS(Name, Queries)                                                            \
  JUNCO_ACL_TARGET_CLASS(NE##Name, detail::on_tensors::Name##Form<detail::CpuFunction>, Queries); \
  JUNCO_ACL_TARGET_CLASS(                                                                         \
      CL##Name, detail::OnDevice<detail::on_tensors::Name##Form<detail::ClFunction>>, Queries)

#define JUNCO_ACL_TARGET_CLASS(Class, Base, Queries) \
  class Class : public Base, public Queries {        \
    using Form = Base;                               \
                                                     \
   public:                                           \
    using Form::Form;                                \
  }

/// The class templates NE<Name> and CL<Name>, of a form whose setting is their argument.
#define JUNCO_ACL_TEMPLATE(Name, Form, T, by_default)                                       \
  template <T setting by_default>                                                           \
  using NE##Name = detail::on_tensors::Form<detail::With<detail::CpuFunction, T, setting>>; \
  template <T setting by_default>                                                           \
  using CL##Name =                                                                          \
      detail::OnDevice<detail::on_tensors::Form<detail::With<detail::ClFunction, T, setting>>>

/// NE<Name> and CL<Name>, as instances of those.
#define JUNCO_ACL_INSTANCE(Name, Template, setting) \
  using NE##Name = NE##Template<setting>;           \
  using CL##Name = CL##Template<setting>

#define JUNCO_ACL_FUNCTION(Name, parameters, arguments) \
  JUNCO_ACL_RECIPE(Name, parameters, arguments)         \
  JUNCO_ACL_CLASS(Name, detail::NoQueries)

// NOLINTEND(bugprone-macro-parentheses)
