#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "graph/ir.hpp"
#include "graph/symbolic/dim.hpp"
#include "kernels/table.hpp"

namespace junco::backends {

/// One part of a step, and the memory that it works on.
struct Task {
  std::int64_t index;
  void* const* inputs;  ///< in the step's order; null for an operand that is left out
  void* const* outputs;
  std::byte* scratch;  ///< this thread's, aligned, with nothing kept from other tasks

  template <class T = std::byte>
  const T* input(std::size_t i) const {
    return static_cast<const T*>(inputs[i]);
  }
  template <class T = std::byte>
  T* output(std::size_t i = 0) const {
    return static_cast<T*>(outputs[i]);
  }
};

/// What a step must do at the least, by which a profile judges its time.
struct Effort {
  /// The multiply-adds of the operator's definition, whatever the algorithm.
  std::int64_t products = 0;
  bool has_integer_products = false;
  /// Packed weights, which it reads besides its inputs.
  std::size_t constant_bytes = 0;
};

struct DeviceTask;

/// Where a step's inputs and outputs lie. A transfer has one of each, which are the same value.
enum class Place { host, device, to_device, to_host };

/// Work with every shape, kernel and constant bound, so that only addresses are left open.
struct Step {
  std::string kernel = {};  ///< names any work that is not a kernel of the table
  std::vector<ir::ValueId> inputs = {};
  std::vector<ir::ValueId> outputs = {};
  /// Called once for each task, in any order and on any thread. It must not change its captures.
  std::function<void(const Task&)> run = {};
  std::int64_t tasks = 1;
  /// False where waking other threads would cost more than it saves.
  bool is_parallel = false;
  std::size_t scratch_bytes = 0;
  /// A bit for each input that the first output may overwrite exactly.
  std::uint32_t in_place_inputs = 0;
  /// In place, it leaves the part of its input that counts as it was, and does not write the rest
  /// of its result. So a failed run has nothing to restore, and only the caller may ask for that.
  bool only_appends = false;
  Effort effort = {};
  Place place = Place::host;
  /// What a step on a device has in place of `run`. Its scratch is on the device too.
  std::function<void(const DeviceTask&)> enqueue = {};
  /// The kernels that it calls. A null parts those of a RowPipeline's layers.
  std::vector<const kernels::Entry*> kernels = {};
  /// Memory of its own that `run` reads, other than weights. See `Schedule::table_lines`.
  std::vector<std::span<const std::byte>> tables = {};
  /// For a step of a RowPipeline, the layers of its body that it works on.
  std::size_t first_layer = 0;
  std::size_t layers = 0;
  /// A node's last step may offer this in place of lowering the node again for other shapes. What
  /// it gives needs only `run`, `tasks`, `is_parallel`, `scratch_bytes` and `effort`. The node's
  /// other steps, and its temporaries, then serve any shape.
  std::function<Step(ir::SymbolValues)> rebind = {};

  template <class T>
  void add_table(const T* first, std::size_t count = 1) {
    tables.push_back(std::as_bytes(std::span(first, count)));
  }

  /// The host runs such a step with subnormal floats flushed to zero.
  bool is_product() const { return effort.products > 0; }
  bool reads_device() const { return place == Place::device || place == Place::to_host; }
  bool writes_device() const { return place == Place::device || place == Place::to_device; }

  /// Whether the first output may overwrite a buffer, given which inputs `is_that_buffer`.
  template <class Predicate>
  bool may_overwrite(const Predicate& is_that_buffer) const {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (is_that_buffer(i) && (i >= 32 || (in_place_inputs >> i & 1) == 0)) return false;
    }
    return true;
  }
};

/// Such as "gemm.6x16c1.float32.avx2 + map.gelu.float32.avx2".
std::string name_kernels(const Step& step);

}  // namespace junco::backends
