#include "backends/cpu/product/prepared.hpp"

#include <cstring>
#include <utility>

#include "backends/cpu/formats.hpp"
#include "core/dtype.hpp"
#include "core/tensor.hpp"
#include "ops/support/elements.hpp"

namespace junco::backends::cpu {

PackedWeights pack_constant(const Convolution& convolution, WeightPacker packer, Slabs& memory) {
  const Tensor source = as_float32(convolution.weights);
  packer.store_as(packer.storage_for(source));
  PackedWeights packed{convolution.weights, memory.allocate(packer.bytes()),
                       std::vector<std::uint32_t>(convolution.output_channels())};
  packed.stored_as = packer.stored();
  for (const Panel& panel : packer.panels()) {
    packer.pack(panel, {static_cast<const std::byte*>(source.data())}, packed.words.get(),
                packed.sums.data());
  }
  if (!packer.can_unpack()) return packed;
  packed.unpack = [packer, type = convolution.weights.type()](const std::byte* words, void* to) {
    if (!is_float(type.dtype) || type.dtype == DType::f32)
      return packer.unpack(words, static_cast<std::byte*>(to));
    const Tensor floats = uninitialized_tensor({DType::f32, type.shape});
    packer.unpack(words, static_cast<std::byte*>(floats.mutable_data()));
    ops::store(ops::load<float>(floats), Tensor::view(type, to));
  };
  return packed;
}

Prepared::Prepared(const Convolution& convolution, const WeightPacker& packer,
                   const std::string& layout, bool keeps_zero_point, Lowering& lowering)
    : epilogue_(make_epilogue(convolution, lowering)),
      format_(cpu::input_format(convolution.input_type, packer.word())),
      is_signed_(packer.word() == DType::i8),
      input_zero_point_(convolution.run_time.input_zero_point),
      place_(convolution, lowering),
      bias_bytes_(padded_channels(convolution) * 4) {
  if (!convolution.has_run_time_weights()) {
    packed_ = lowering.weights().get(convolution.weights, layout, [&] {
      return pack_constant(convolution, packer, lowering.weights().memory());
    });
  }
  effort_ = {convolution.products(), convolution.is_quantized(), packed_ ? packer.bytes() : 0};
  keeps_zero_point = keeps_zero_point && convolution.is_quantized();
  if (const std::vector<float>& scales = lowering.epilogue().channel_scales; !scales.empty()) {
    prepare_scaling(scales, std::exchange(keeps_zero_point, false));
  }
  if (!packed_ || convolution.run_time.bias != ir::no_value ||
      (keeps_zero_point && input_zero_point_ != ir::no_value)) {
    emit_run_time_step(convolution, packer, keeps_zero_point, lowering);
  } else if (keeps_zero_point) {
    auto* bias = static_cast<std::uint32_t*>(epilogue_.arrays.mutable_data());
    for (const std::uint32_t sum : packed_->sums) *bias++ -= zero_point_of(format_) * sum;
  }
}

Step Prepared::step_for(ir::ValueId input, const Lowering& lowering) const {
  Step step{.inputs = {input, lowering.epilogue().residual, run_time_value_, input_zero_point_}};
  if (scales_sums()) step.inputs.push_back(lowering.epilogue().sum_scale);
  step.outputs = {place_.value()};
  step.effort = effort_;
  return step;
}

void Prepared::prepare_scaling(std::span<const float> scales, bool keeps_zero_point) {
  scaling_arrays_ = Tensor({DType::u8, {2, bias_bytes_}});
  auto* arrays = static_cast<std::byte*>(scaling_arrays_.mutable_data());
  if (keeps_zero_point) std::memcpy(arrays, packed_->sums.data(), scales.size_bytes());
  std::memcpy(arrays + bias_bytes_, scales.data(), scales.size_bytes());
}

kernels::SumScaling Prepared::scaling(const Task& task) const {
  const auto* arrays = static_cast<const std::byte*>(scaling_arrays_.data());
  const auto* scale = task.input<float>(4);
  return {reinterpret_cast<const std::uint32_t*>(arrays),
          reinterpret_cast<const float*>(arrays + bias_bytes_), zero_point_of(input_format(task)),
          scale != nullptr ? *scale : 1};
}

/// An item is one panel of one set.
void Prepared::emit_run_time_step(const Convolution& convolution, const WeightPacker& packer,
                                  bool keeps_zero_point, Lowering& lowering) {
  const RunTimeOperands& run_time = convolution.run_time;
  const std::int64_t channels = convolution.output_channels();
  const std::int64_t set_elements = channels * convolution.depth();
  const std::int64_t sets = convolution.weights.elements() / set_elements;
  const std::ptrdiff_t source_bytes = set_elements * convolution.input_element_bytes();
  const bool has_many_zero_points =
      run_time.weights_zero_point != ir::no_value &&
      lowering.site().graph.type(run_time.weights_zero_point).shape.elements() > 1;
  set_bytes_ =
      bias_bytes_ + (packed_ ? 0 : static_cast<std::ptrdiff_t>(aligned_size(packer.bytes())));
  run_time_value_ = lowering.add_temporary({DType::u8, {sets, set_bytes_}});

  const std::int64_t panels = std::ssize(packer.panels());
  const std::int64_t work = packed_ ? channels : set_elements;
  const Split split = split_work(
      sets * panels, packer.cycles() * static_cast<double>(work) / static_cast<double>(panels),
      lowering.threads());
  const auto run = [=, self = *this](const Task& task) {
    const auto* given = task.input<std::uint32_t>(1);
    if (given == nullptr) given = static_cast<const std::uint32_t*>(self.epilogue_.view.bias);
    const std::uint32_t zero_point =
        self.zero_point_of(with_zero_point(self.format_, task.input<std::uint8_t>(2)));
    for (std::int64_t item = split.begin(task.index); item < split.end(task.index); ++item) {
      const Panel& panel = packer.panels()[item % panels];
      std::byte* set = task.output() + item / panels * self.set_bytes_;
      auto* bias = reinterpret_cast<std::uint32_t*>(set);
      const std::uint32_t* sums = self.packed_ ? self.packed_->sums.data() : bias;
      if (!self.packed_) {
        const WeightSource source{task.input(0) + item / panels * source_bytes, task.input(3),
                                  has_many_zero_points};
        packer.pack(panel, source, set + self.bias_bytes_, bias);
      }
      const std::int64_t end = panel.first_channel + panel.columns;
      for (std::int64_t channel = panel.first_channel; channel < end; ++channel) {
        bias[channel] = given[channel] - (keeps_zero_point ? zero_point * sums[channel] : 0);
      }
      if (end == channels) std::memset(bias + end, 0, self.bias_bytes_ - end * 4);
    }
  };
  lowering.emit({.kernel = packed_ ? "bias" : "pack",
                 .inputs = {run_time.weights, run_time.bias, run_time.input_zero_point,
                            run_time.weights_zero_point},
                 .outputs = {run_time_value_},
                 .run = run},
                split, {});
}

}  // namespace junco::backends::cpu
