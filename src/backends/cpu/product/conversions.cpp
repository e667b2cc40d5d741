#include <algorithm>

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/elementwise/binary_function.hpp"
#include "backends/cpu/product/convolution.hpp"
#include "core/dtype.hpp"
#include "core/tensor.hpp"
#include "ops/support/quantized.hpp"

// Convolutions of types that no kernel multiplies, made of those of types that one does.

namespace junco::backends::cpu {
namespace {

TensorType type_of(ir::ValueId value, const Lowering& lowering) {
  return lowering.site().graph.type(value);
}

void emit_conversion(std::string_view variant, const TensorType& stored, ir::ValueId from,
                     ir::ValueId to, Lowering& lowering) {
  const Conversion convert = conversion(lowering, variant, stored);
  const std::size_t from_size = size_of(type_of(from, lowering).dtype);
  const std::size_t to_size = size_of(type_of(to, lowering).dtype);
  const Split split = split_work(stored.shape.elements(), cost::elementwise::half_conversion,
                                 lowering.threads(), buffer_alignment);
  const auto run = [=](const Task& task) {
    const std::int64_t first = split.begin(task.index);
    convert(task.input(0) + first * from_size, task.output() + first * to_size,
            split.end(task.index) - first);
  };
  lowering.emit({.inputs = {from}, .outputs = {to}, .run = run}, split, {convert.kernel.entry});
}

ir::ValueId widened(ir::ValueId halves, Lowering& lowering) {
  if (halves == ir::no_value) return halves;
  const TensorType type = type_of(halves, lowering);
  const ir::ValueId floats = lowering.add_temporary({DType::f32, type.shape});
  emit_conversion("to_float32", type, halves, floats, lowering);
  return floats;
}

/// No kernel multiplies 16-bit quantized numbers, so a *byte split* cuts each, like its zero point,
/// into two bytes: 1000 - 300 = 256 * (3 - 1) + (232 - 44). The int8 kernels multiply each byte of
/// the input with each of the weights exactly, and a last step adds up their sums in int64. This is
/// the high or the low byte of every element.
struct SplitByte {
  ir::ValueId value;
  TensorType type;
  std::int64_t weight = 1;
};

/// Of a 16-bit tensor with one zero point.
std::vector<SplitByte> split_bytes(ir::ValueId value, const TensorType& type, Lowering& lowering) {
  const int flip = type.dtype == DType::i16 ? 0x8000 : 0;
  const int zero_point = type.quantization.zero_point() + flip;
  const TensorType high = {DType::u8, type.shape, {1, zero_point >> 8}};
  const TensorType low = {DType::u8, type.shape, {1, zero_point & 0xff}};
  std::vector<SplitByte> bytes = {{lowering.add_temporary(high), high, 256},
                                  {lowering.add_temporary(low), low, 1}};
  const Split split = split_work(type.shape.elements(), cost::elementwise::byte_split,
                                 lowering.threads(), buffer_alignment);
  const auto run = [=](const Task& task) {
    const auto* stored = task.input<std::uint16_t>(0);
    auto* highs = task.output<std::uint8_t>(0);
    auto* lows = task.output<std::uint8_t>(1);
    for (std::int64_t i = split.begin(task.index), end = split.end(task.index); i < end; ++i) {
      highs[i] = static_cast<std::uint8_t>((stored[i] ^ flip) >> 8);
      lows[i] = static_cast<std::uint8_t>(stored[i]);
    }
  };
  lowering.emit({.kernel = "byte_split",
                 .inputs = {value},
                 .outputs = {bytes[0].value, bytes[1].value},
                 .run = run},
                split, {});
  return bytes;
}

std::vector<SplitByte> byte_split_of(ir::ValueId value, const TensorType& type,
                                     Lowering& lowering) {
  if (is_8_bit(type.dtype)) return {{value, type}};
  return split_bytes(value, type, lowering);
}

/// Adds up the bias, which is input 0, and the bytes' sums, which are the others, and requantizes.
struct Requantizer {
  std::vector<std::int64_t> weights;  ///< of each of the sums
  std::vector<float> multipliers;     ///< for each channel
  bool has_wide_bias;
  std::int32_t zero_point;
  float low;  ///< in steps from the zero point
  float high;
  bool writes_bytes;
  Split pixels;

  std::int64_t bias(const Task& task, std::int64_t channel) const {
    if (task.input(0) == nullptr) return 0;
    return has_wide_bias ? task.input<std::int64_t>(0)[channel]
                         : task.input<std::int32_t>(0)[channel];
  }

  void operator()(const Task& task) const {
    constexpr float drops_fraction = 0x1.8p23F;
    const std::int64_t channels = std::ssize(multipliers);
    for (std::int64_t pixel = pixels.begin(task.index); pixel < pixels.end(task.index); ++pixel) {
      for (std::int64_t channel = 0, i = pixel * channels; channel < channels; ++channel, ++i) {
        auto bits = static_cast<std::uint64_t>(bias(task, channel));
        for (std::size_t k = 0; k < weights.size(); ++k) {
          bits += static_cast<std::uint64_t>(task.input<std::int32_t>(k + 1)[i] * weights[k]);
        }
        const auto sum = static_cast<std::int64_t>(bits);
        const float steps = std::clamp(static_cast<float>(sum) * multipliers[channel], low, high);
        const int stored = static_cast<int>(steps + drops_fraction - drops_fraction) + zero_point;
        if (writes_bytes) {
          task.output<std::uint8_t>()[i] = static_cast<std::uint8_t>(stored);
        } else {
          task.output<std::uint16_t>()[i] = static_cast<std::uint16_t>(stored);
        }
      }
    }
  }
};

void emit_requantizer(const Convolution& convolution, std::vector<ir::ValueId> inputs,
                      std::vector<std::int64_t> weights, Lowering& lowering) {
  const TensorType output = lowering.site().output();
  const ops::Quantizer to(output.encoding());
  const std::span<const float> scales = convolution.weights.quantization().scales();
  std::vector<float> multipliers(convolution.output_channels());
  for (std::size_t channel = 0; channel < multipliers.size(); ++channel) {
    multipliers[channel] = ops::product_multiplier(convolution.input_type.quantization.scale(),
                                                   scales[channel % scales.size()], to.scale);
  }
  const auto bound = [&](std::int64_t extreme) {
    return static_cast<float>(ops::apply_quantized(lowering.activation(), extreme, to, to) -
                              to.zero_point);
  };
  const std::int64_t channels = convolution.output_channels();
  const Split pixels = split_work(output.shape.elements() / channels,
                                  cost::elementwise::requantization * static_cast<double>(channels),
                                  lowering.threads());
  const bool has_wide_bias =
      inputs[0] != ir::no_value && type_of(inputs[0], lowering).dtype == DType::i64;
  lowering.emit({.kernel = "requantize.scalar",
                 .inputs = std::move(inputs),
                 .run = Requantizer{std::move(weights), std::move(multipliers), has_wide_bias,
                                    to.zero_point, bound(to.range.min), bound(to.range.max),
                                    is_8_bit(output.dtype), pixels}},
                pixels, {});
}

}  // namespace

void lower_half_convolution(Convolution convolution, Lowering& lowering) {
  const TensorType output = lowering.site().output();
  const ir::ValueId floats = lowering.add_temporary({DType::f32, output.shape});
  convolution.input = widened(convolution.input, lowering);
  convolution.input_type.dtype = DType::f32;
  convolution.run_time.weights = widened(convolution.run_time.weights, lowering);
  convolution.run_time.bias = widened(convolution.run_time.bias, lowering);
  convolution.output = floats;
  lower_convolution(convolution, lowering);
  emit_conversion("from_float32", output, floats, lowering.output(), lowering);
}

void lower_wide_convolution(const Convolution& convolution, Lowering& lowering) {
  const Shape shape = lowering.site().output().shape;
  ir::ValueId whole_weights = convolution.run_time.weights;
  if (whole_weights == ir::no_value && !is_8_bit(convolution.weights.dtype())) {
    whole_weights = lowering.add_constant(convolution.weights);
  }
  const auto inputs = byte_split_of(convolution.input, convolution.input_type, lowering);
  const auto weights = byte_split_of(whole_weights, convolution.weights.type(), lowering);

  std::vector<ir::ValueId> terms = {convolution.bias ? lowering.add_constant(convolution.bias)
                                                     : convolution.run_time.bias};
  std::vector<std::int64_t> factors;
  for (const SplitByte& x : inputs) {
    for (const SplitByte& w : weights) {
      Convolution part = convolution;
      part.input = x.value;
      part.input_type = x.type;
      if (w.value != ir::no_value) part.weights = tensor_without_elements(w.type);
      part.bias = {};
      part.run_time = {.weights = w.value};
      part.gives_sums = true;
      part.output = terms.emplace_back(lowering.add_temporary({DType::i32, shape}));
      factors.push_back(x.weight * w.weight);
      lower_convolution(part, lowering);
    }
  }
  emit_requantizer(convolution, std::move(terms), std::move(factors), lowering);
}

}  // namespace junco::backends::cpu
