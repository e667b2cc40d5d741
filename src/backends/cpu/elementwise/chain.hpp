#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/lowering.hpp"

// Elementwise nodes, as calls of kernels on dense arrays of one length. chain_runner.hpp makes the
// calls block by block, so that what passes between them stays in the first cache.

namespace junco::backends::cpu {

/// What a call works on. Its output may be exactly an input whose elements have the same size.
struct Arrays {
  std::array<const std::byte*, 3> inputs;
  std::byte* output;
  std::int64_t count;
};

/// Names one of a chain's arrays: a source by its index, or else a call's result.
using ArrayId = int;
/// The arrays that stand for a node's operands.
using ArrayIds = std::array<ArrayId, 3>;

constexpr int most_chain_nodes = ir::Elementwise::most_nodes;
constexpr int most_sources = 2 * most_chain_nodes + 1;
/// A node converts two operands, combines them, and converts the result.
constexpr int most_calls = 7 * most_chain_nodes;
constexpr ArrayId no_array = most_sources + most_calls;

struct Call {
  std::function<void(const Arrays&)> run;
  const kernels::Entry* kernel = nullptr;
  std::size_t element_bytes = 1;                  ///< of its result
  double cycles = cost::elementwise::arithmetic;  ///< for each element
  const char* name = nullptr;                     ///< where it has no kernel
  ArrayIds inputs = {no_array, no_array, no_array};
};

/// A bit for each axis of a result that is longer than 1, from the outermost.
using AxisSet = std::uint64_t;

/// The extents of those axes.
Ints long_axes(const Shape& result);
/// Those along which an operand that broadcasts to `result` does not repeat.
AxisSet varying_axes(const Shape& operand, const Shape& result);

/// A value that a chain reads.
struct Source {
  ir::ValueId value;
  std::ptrdiff_t element_bytes;
  AxisSet axes;
};

struct Chain {
  Ints extents;  ///< the `long_axes` of its result
  std::vector<Source> sources = {};
  /// The last gives the result. With none, the result is the only source.
  std::vector<Call> calls = {};

  ArrayId add(Call call, ArrayId a, ArrayId b = no_array, ArrayId c = no_array);
  /// Whether a source has an element for each of the result's.
  bool is_full(const Source& source) const {
    return source.axes + 1 == AxisSet{1} << extents.size();
  }
  double cycles_per_element() const;
};

/// Of elementwise nodes whose results have the same `long_axes`, and views between them. The last
/// node gives the result.
Chain make_chain(std::span<const ir::Node> nodes, Lowering& lowering);

/// Adds the step that computes such nodes.
void lower_chain(std::span<const ir::Node> nodes, Lowering& lowering);

/// How an elementwise operator joins a chain: a file in ops/ specializes this instead of `lower`.
/// Returns the result.
template <class T>
ArrayId append(const T& op, const ArrayIds& operands, const Lowering& lowering, Chain& chain);

/// Applies any function to an array of `from`, to give the type of the node's result.
ArrayId append_function(const Activation& function, ArrayId input, const TensorType& from,
                        const Lowering& lowering, Chain& chain);

}  // namespace junco::backends::cpu
