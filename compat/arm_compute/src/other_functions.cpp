// The CPP and CL functions that belong to no family.

#include <limits>

#include "arm_compute/runtime/CL/CLOnlyFunctions.h"
#include "arm_compute/src/images.hpp"
#include "arm_compute/src/operands.hpp"

namespace arm_compute::detail {

void build_TopKV(Builder& builder, In predictions, In targets, Out output, unsigned int k) {
  require_type_among(
      builder, predictions, "predictions",
      {DataType::F32, DataType::F16, DataType::S32, DataType::QASYMM8, DataType::QASYMM8_SIGNED});
  const Term all = builder.stored(predictions, "predictions", exactly(2));
  const Term classes = typed_input(builder, targets, "targets", 1, {DataType::U32});
  require(classes.known_extent(0) == all.known_extent(0), "there must be {} targets",
          all.known_extent(0));
  const Term own = all.then(GatherElements{1}, {classes.cast(DType::i64).unsqueeze({1})});
  // Floats that are within their type's epsilon count as equal.
  const float epsilon =
      all.dtype() == DType::f16 ? 0x1p-10F : std::numeric_limits<float>::epsilon();
  const Term is_better = is_float(all.dtype()) ? all.real() - own.real() > epsilon : all > own;
  const Term rank = is_better.cast(DType::i64).reduce(ReduceKind::sum, {1});
  builder.output_as(output, (rank < k).cast(DType::u8), DataType::U8);
}

void build_Upsample(Builder& builder, In input, Out output, const PadStrideInfo& window) {
  builder.fix_quantization();
  const Images images(builder, input);
  const Sliding sliding(window);
  const ITensorInfo& planned = builder.planned(output);
  // The stored values move, and the gaps hold the output's zero.
  const Encoding encoding = images.encoding_for(output);
  require(encoding.dtype == images.x.dtype(), "output must have the type of the input");
  Term y = images.x.then(Reinterpret{encoding});
  for (int i = 0; i < 2; ++i) {
    const std::int64_t stride = sliding.strides[i];
    require(stride > 0, "a stride must be positive");
    Ints extents = ints_of(y.known_shape());
    const std::int64_t span = (extents[i + 1] - 1) * stride + 1;
    const std::int64_t after = is_empty(planned)
                                   ? sliding.after[i]
                                   : images.plane_of(planned)[i] - sliding.before[i] - span;
    require(after >= 0, "output must have room for {} pixels and the pad before them", span);

    Ints gaps(10);
    gaps[2 * (i + 2) + 1] = stride - 1;
    extents[i + 1] *= stride;
    Ints pads(8);
    pads[2 * (i + 1)] = sliding.before[i];
    pads[2 * (i + 1) + 1] = after;
    y = y.unsqueeze({i + 2}).then(Pad{gaps}).reshape(extents).slice(i + 1, 0, span).then(Pad{pads});
  }
  images.write(output, y);
}

void build_NormalizePlanarYUVLayer(Builder& builder, In input, Out output, In mean, In deviation) {
  builder.fix_quantization();
  require_type_among(builder, input, "input",
                     {DataType::F32, DataType::F16, DataType::QASYMM8, DataType::QASYMM8_SIGNED});
  const Images images(builder, input);
  const auto per_channel = [&](In list, const char* role) {
    const Term values =
        typed_input(builder, list, role, 1, {builder.info(input, "input").data_type()});
    require(values.known_extent(0) == images.x.known_extent(3),
            "{} must have a value for each of {} channels", role, images.x.known_extent(3));
    return values.real();
  };
  const Term centred = images.x.real() - per_channel(mean, "mean");
  const Term y = centred / per_channel(deviation, "deviation");
  write_like(builder, output, from_channels_last(y, images.is_first), images.x.encoding());
}

}  // namespace arm_compute::detail
