#pragma once

#include "formats/onnx/operation.hpp"

// The format's sliding windows are channels-first, and the engine's channels-last. A converter
// wraps its node in Transposes, and the layout pass removes those that meet.

namespace junco::formats::onnx {

/// How many spatial axes the node has, by its operands' ranks or its attributes. `weights` is the
/// number of that operand, if there is one.
int spatial_axes_of(const Operation& op, std::optional<std::size_t> weights = {});

/// [N, C, spatial...] to [N, spatial..., C]. It also makes a Conv's weights the engine's.
Term channels_last(const Term& x, int spatial_axes);
Term channels_first(const Term& x, int spatial_axes);

/// A ConvTranspose's weights [C, O / groups, kernel...] as [O, kernel..., C / groups].
Term transposed_weights(const Term& weights, int spatial_axes, std::int64_t groups);

/// The fields that the attributes of all sliding windows give.
struct Sliding {
  Ints strides;
  Ints dilations;
  Padding padding;
  Ints pads_before;
  Ints pads_after;
};

Sliding sliding_of(const Operation& op);

/// One of those lists as a constant. An empty one holds `least` for each axis.
Term spatial_list(const Operation& op, std::string_view name, const Ints& entries, int axes,
                  std::int64_t least);

/// These also check `kernel_shape` against operand `weights`.
Conv conv_of(const Operation& op, std::size_t weights = 1);
ConvTranspose conv_transpose_of(const Operation& op, std::size_t weights = 1);

/// Reads `ceil_mode` and `count_include_pad` too.
Pool pool_of(const Operation& op, PoolKind kind);

constexpr std::string_view conv_attributes = "auto_pad dilations group kernel_shape pads strides";

// In pooling.cpp.
Results max_pool(const Operation& op);
Results average_pool(const Operation& op);
Results lp_pool(const Operation& op);
Results global_max_pool(const Operation& op);
Results global_average_pool(const Operation& op);
Results global_lp_pool(const Operation& op);
Results max_unpool(const Operation& op);

}  // namespace junco::formats::onnx
