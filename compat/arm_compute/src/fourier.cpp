#include "arm_compute/detail/fourier.h"

#include "arm_compute/src/operands.hpp"

namespace arm_compute::detail {
namespace {

void build_fourier(Builder& builder, In input, Out output, const Ints& dimensions,
                   FFTDirection direction) {
  require_type_among(builder, input, "input", {DataType::F32, DataType::F16});
  const bool is_real = builder.info(input, "input").num_channels() == 1;
  const ITensorInfo& planned = builder.planned(output);
  const bool gives_real = !is_empty(planned) && planned.num_channels() == 1;
  require(!is_real || !gives_real, "the input or the output must have 2 channels");

  builder.use_complex_numbers(!is_real);
  const Term x = builder.input(input, "input", at_least(std::ranges::max(dimensions) + 1));
  Term y = is_real ? x.real().unsqueeze({-1}) : x.real();
  for (const std::int64_t dimension : dimensions) {
    y = y.then(Dft{axis_of(dimension) - 1, direction == FFTDirection::Inverse});
  }
  builder.use_complex_numbers(!gives_real);
  write_like(builder, output, gives_real ? y.slice(-1, 0, 1).squeeze({-1}) : y, x.encoding());
}

}  // namespace

void build_FFT1D(Builder& builder, In input, Out output, const FFT1DInfo& info) {
  build_fourier(builder, input, output, {info.axis}, info.direction);
}

void build_FFT2D(Builder& builder, In input, Out output, const FFT2DInfo& info) {
  build_fourier(builder, input, output, {info.axis0, info.axis1}, info.direction);
}

}  // namespace arm_compute::detail
