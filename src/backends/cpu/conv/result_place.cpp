#include "backends/cpu/conv/result_place.hpp"

namespace junco::backends::cpu {

ResultPlace::ResultPlace(const Convolution& convolution, const Lowering& lowering)
    : value_(convolution.output),
      pixel_bytes_(convolution.output_pixel_bytes()),
      pixel_stride_(pixel_bytes_) {
  const Job& job = lowering.job();
  const auto channels_of = [&](ir::ValueId id) {
    const Shape& shape = lowering.site().graph.type(id).shape;
    return shape[shape.rank() - 1];
  };
  if (job.residual != ir::no_value) residual_channels_ = channels_of(job.residual);
  if (value_ != ir::no_value) return;
  value_ = job.output;
  if (job.output_slice.whole == ir::no_value) return;
  value_ = job.output_slice.whole;
  pixel_stride_ = channels_of(value_) * convolution.output_element_bytes();
  offset_ = job.output_slice.first * convolution.output_element_bytes();
}

}  // namespace junco::backends::cpu
