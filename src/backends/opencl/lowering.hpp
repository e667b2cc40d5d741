#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "backends/opencl/constants.hpp"
#include "backends/opencl/queue.hpp"
#include "backends/opencl/storage.hpp"
#include "backends/opencl/tuner.hpp"
#include "backends/site.hpp"
#include "backends/step.hpp"

// How the opencl backend takes on an operator: a file in ops/ specializes `supports` and `lower`
// for its struct, which backend.cpp lists. A node becomes one step, of any number of launches.

namespace junco::backends::opencl {

/// A tensor on the device. Its dtype is what is stored there. Converts to false if it is left out.
struct Operand {
  Address address = {};
  TensorType type = {};

  explicit operator bool() const { return address.base != Address::Base::none; }
  /// From that element on.
  Operand from(std::int64_t element) const;
};

/// What a model's plans share.
struct Resources {
  Context& context;
  bool stores_halves;
  Constants constants = {};
  CommandQueue preparing{context};  ///< for what is computed while planning
};

template <class Parameters>
std::string_view bytes_of(const Parameters& parameters) {
  return {reinterpret_cast<const char*>(&parameters), sizeof parameters};
}

/// Collects the launches of one node. Its functions throw DeviceFailure.
class Lowering {
 public:
  Lowering(const ir::Graph& graph, const ir::Node& node, const ir::Epilogue& epilogue,
           Resources& resources);

  Site site() const { return {graph_, ir::core_of(node_)}; }
  const ir::Epilogue& epilogue() const { return epilogue_; }
  const Activation& activation() const { return epilogue_.activation; }
  Resources& resources() { return resources_; }
  const Traits& traits() const { return resources_.context.traits(); }

  Operand operand(ir::ValueId id);
  Operand input(std::size_t i) { return operand(site().id(i)); }
  const Operand& output() const { return output_; }
  Operand scratch(const TensorType& type);
  void check_size(const TensorType& type) const;
  /// A copy of the tensor that is the step's own.
  Operand upload(const Tensor& tensor);
  template <class T>
  Operand upload(const std::vector<T>& values) {
    return upload(Tensor::view({dtype_of<T>(), {std::ssize(values)}}, values.data()));
  }

  /// A launch that is not yet added. It is tuned if there is a choice, and `products` are many.
  Launch prepare(std::span<const Candidate> candidates, List<Operand> tensors,
                 std::string_view parameters, Extents items, std::int64_t products = 0);
  void add(Launch launch, std::string_view name);
  /// Adds a launch of `items` that work alone.
  template <class Parameters>
  void launch(const KernelSpec& spec, List<Operand> tensors, const Parameters& parameters,
              std::int64_t items) {
    launch_alone(spec, tensors, bytes_of(parameters), items);
  }
  /// Adds a launch of a kernel that includes team.cl, for rows whose elements lie `stride` apart.
  void launch_teams(KernelSpec spec, List<Operand> tensors, std::string_view parameters,
                    std::int64_t rows, std::int64_t length, std::int64_t stride);

  /// Room for a Fault, which is cleared before the launches. The run fails if they report one.
  Operand expect_fault(const Refusal& refuse);
  void set_effort(const Effort& effort) { step_.effort = effort; }

  Step finish() &&;

 private:
  void launch_alone(const KernelSpec& spec, List<Operand> tensors, std::string_view parameters,
                    std::int64_t items);

  const ir::Graph& graph_;
  const ir::Node& node_;
  const ir::Epilogue& epilogue_;
  Resources& resources_;
  Step step_;
  Work work_;
  Operand output_;
};

/// Asked only of nodes whose shapes are static and whose result has elements.
template <class T>
bool supports(const T& op, const Site& site, const Traits& traits);

/// The node's activation is identity, a clamp of floats or quantized numbers, or for a float32
/// product any function.
template <class T>
void lower(const T& op, Lowering& lowering);

}  // namespace junco::backends::opencl
