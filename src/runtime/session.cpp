#include "junco/session.hpp"

#include "runtime/executor.hpp"

namespace junco {

Session::Session(const Model& model)
    : executor_(std::make_unique<runtime::Executor>(model.engine_)) {}
Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;
Session::~Session() = default;

std::vector<Tensor> Session::run(List<Tensor> inputs) { return executor_->run(inputs); }

void Session::run(List<Tensor> inputs, List<Tensor> outputs) { executor_->run(inputs, outputs); }

std::size_t Session::arena_bytes() const { return executor_->arena_bytes(); }

}  // namespace junco
