#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "junco/export.hpp"
#include "junco/list.hpp"
#include "junco/model.hpp"
#include "junco/profile.hpp"
#include "junco/tensor.hpp"

namespace junco {

/// A tensor that a Session keeps from run to run.
struct StateTensor {
  std::string name;
  Tensor value;
};

/// Gives at least `bytes` of memory at a multiple of `alignment`, or null if it has none. The
/// pointer's deleter takes the memory back.
using Allocator = std::function<std::shared_ptr<void>(std::size_t bytes, std::size_t alignment)>;

/// Runs a model, and owns the memory that a run works in. Cheap to make; use one for each thread.
///
/// Tensors are given in the model's order. One that has a quantized port's storage type and no
/// quantization of its own is taken as stored values. Any other mismatch throws BadInput.
class JUNCO_API Session {
 public:
  explicit Session(const Model& model);
  /// Takes the memory that `arena_bytes` counts from `allocator`, if that is set. A run that needs
  /// more gives back what it has and asks again. It throws std::bad_alloc if it gets none.
  Session(const Model& model, const Allocator& allocator);
  Session(Session&& other) noexcept;
  Session& operator=(Session&& other) noexcept;
  ~Session();

  /// Returns new tensors, which the caller owns.
  std::vector<Tensor> run(List<Tensor> inputs);

  /// Writes into `outputs`, which must have the results' types and shapes. An output may be exactly
  /// an input, to work in place; any other overlap with an output throws BadInput. With the `cpu`
  /// backend, a run with the same shapes as the one before allocates nothing, unless a node falls
  /// back to `reference` (which `Options::strict` rules out) or is a custom operator.
  void run(List<Tensor> inputs, List<Tensor> outputs);
  /// Likewise, but a new tensor takes the place of each output that converts to false. Returns all.
  std::vector<Tensor> run_into(List<Tensor> inputs, List<Tensor> outputs);

  /// The types that a run on inputs of these types gives. It compiles and binds for them as that
  /// run would, and runs nothing. Empty if a shape in the model is known only from the elements.
  std::optional<std::vector<TensorType>> result_types(List<TensorType> inputs);

  /// Runs that many times, drops the results, and returns when each step ran. The runs move the
  /// state on. No other call times a step.
  Profile profile(List<Tensor> inputs, int runs = 1);
  /// The same for one run that writes into `outputs`.
  Profile profile(List<Tensor> inputs, List<Tensor> outputs);

  /// Puts the state of a recurrent or streaming model back as it started. A run that throws leaves
  /// the state as it was. Random operators without a seed go on to fresh numbers.
  void reset();
  /// A copy of the state, which includes the counters of any random operators.
  std::vector<StateTensor> state() const;
  /// Takes values of the types that `state` gives, in its order. If it throws BadInput, the state
  /// is as it was.
  void set_state(List<Tensor> values);

  /// Later runs take this signature of the model. All signatures share the state.
  void select(std::string_view signature);

  /// Makes the run that is under way, and every later one, throw Cancelled until `resume`. A run
  /// ends after its current step. These two may be called from any thread, or a signal handler.
  void cancel() noexcept;
  void resume() noexcept;
  /// Replaces `Options::timeout_seconds` for later runs.
  void set_timeout(double seconds);

  /// The working memory that the runs so far have needed.
  std::size_t arena_bytes() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace junco
