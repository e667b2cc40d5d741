#include "arm_compute/src/program.hpp"

namespace arm_compute::detail {

struct Function::Configured {
  Configured(Target target, const char* name, Recipe recipe)
      : program(target, name, "configure", std::move(recipe)) {}

  Program program;
  Runner runner;
};

Status validate(Target target, const char* name, const Recipe& recipe) {
  try {
    const Program checks_the_recipe(target, name, "validate", recipe);
    return {};
  } catch (const std::runtime_error& error) {
    return Status(ErrorCode::RUNTIME_ERROR, error.what());
  }
}

Function::Function(const std::shared_ptr<IMemoryManager>&, IWeightsManager*) {}
Function::Function(IRuntimeContext*) {}
Function::Function(Function&&) noexcept = default;
Function& Function::operator=(Function&&) noexcept = default;
Function::~Function() = default;

void Function::bind(Target target, const char* name, Recipe recipe) {
  configured_.reset();
  configured_ = std::make_unique<Configured>(target, name, std::move(recipe));
  configured_->program.fill_in_outputs();
}

Function::Configured& Function::configured() {
  if (!configured_) throw std::runtime_error("a function is used before configure has succeeded");
  return *configured_;
}

void Function::run() {
  auto& [program, runner] = configured();
  program.refresh();
  try {
    program.ready(runner);
    runner.run();
  } catch (const std::runtime_error& error) {
    program.explain("run", error);
  }
}

void Function::prepare() { configured().program.prepare(); }
void Function::update_quantization_parameters() { configured().program.update_quantization(); }

}  // namespace arm_compute::detail
