#include <algorithm>

#include "armnn/src/raise/raiser.hpp"
#include "compose/movement.hpp"

// The operators that work along axes.

namespace armnn::detail::raise {
namespace {

Term raise_reduce(const junco::Reduce& op, const Use& use) {
  const Term x = use[0];
  Ints axes = use.integers(1, op.axes);
  for (std::int64_t& axis : axes) axis = x.axis(axis);
  std::ranges::sort(axes);
  axes.erase(std::unique(axes.begin(), axes.end()), axes.end());
  if (axes.empty()) return x.as(use.result().encoding());
  demand(x.dtype() != DType::boolean, "Arm NN reduces no Boolean tensors");
  if (op.kind == junco::ReduceKind::mean) {
    return use.raiser.layer(LayerType::Mean, MeanDescriptor(narrowed(axes), op.keep_axes), {x},
                            use.result());
  }
  using enum ReduceOperation;
  constexpr ReduceOperation operations[] = {Sum, Mean, Min, Max, Prod};
  ReduceDescriptor reduction;
  reduction.m_KeepDims = op.keep_axes;
  reduction.m_vAxis = narrowed(axes);
  reduction.m_ReduceOperation = operations[static_cast<std::size_t>(op.kind)];
  return use.raiser.layer(LayerType::Reduce, reduction, {x}, use.result());
}

template <class Op, ArgMinMaxFunction function>
Term raise_extreme(const Op& op, const Use& use) {
  demand(!op.last, "Arm NN finds only the first extreme");
  const int axis = use[0].axis(use.integers(1, {op.axis})[0]);
  ArgMinMaxDescriptor extreme;
  extreme.m_Function = function;
  extreme.m_Axis = axis;
  if (op.index_type == DType::i64) extreme.m_Output_Type = DataType::Signed64;
  Ints shape = ints_of(use[0].known_shape());
  shape.erase(shape.begin() + axis);
  return use.shaped(use.raiser.layer(LayerType::ArgMinMax, extreme, {use[0]},
                                     {op.index_type, junco::Shape(shape)}));
}

Term raise_softmax(const junco::Softmax& op, const Use& use) {
  using junco::compose::move_axis;
  const Term x = use[0];
  const junco::Encoding result = use.result().encoding();
  junco::Softmax simpler = op;
  // Arm NN 20.08 would take any axis in a file for the last.
  if (x.axis(op.axis) != x.rank() - 1) {
    simpler.axis = -1;
    return move_axis(move_axis(x, op.axis, -1).then(simpler), -1, op.axis);
  }
  // Arm NN gives unsigned probabilities one encoding, whatever the file says.
  const bool is_overruled = !op.log && result.dtype == DType::u8 &&
                            result.quantization != junco::Quantization(0x1p-8F, 0);
  if (is_overruled || x.dtype() != result.dtype) {
    simpler.output.reset();
    return x.real().then(simpler).as(result);
  }
  SoftmaxDescriptor softmax;
  softmax.m_Beta = op.beta;
  return use.raiser.layer(op.log ? LayerType::LogSoftmax : LayerType::Softmax, softmax, {x},
                          use.result());
}

Term raise_normalize(const junco::Normalize& op, const Use& use) {
  Ints axes = junco::compose::axes_below(use[0].rank());
  axes.erase(axes.begin(), axes.begin() + use[0].axis(op.axis));
  const auto average = [&](const Term& y) { return y.reduce(junco::ReduceKind::mean, axes, true); };
  const Term centred = op.centred ? use[0].real() - average(use[0].real()) : use[0].real();
  Term y = centred * (average(centred * centred) + op.epsilon).then(junco::UnaryKind::rsqrt);
  if (use[1]) y = y * use[1].real();
  if (use[2]) y = y + use[2].real();
  return y.as(use.result().encoding());
}

/// Arm NN has three ways to place the pixels, each with a rounding of its own.
void set_sampling(const junco::Resize& op, bool is_whole_multiple, ResizeDescriptor& resize) {
  using enum junco::Coordinates;
  using enum junco::Nearest;
  const bool has_one_pixel = std::min(resize.m_TargetHeight, resize.m_TargetWidth) == 1;
  const bool is_centred = op.coordinates == half_pixel || op.coordinates == half_pixel_symmetric ||
                          (op.coordinates == half_pixel_or_zero && !has_one_pixel);
  resize.m_AlignCorners = op.coordinates == align_corners;
  resize.m_HalfPixelCenters = is_centred || op.coordinates == pixel_centre;
  bool is_known = is_centred || op.coordinates == asymmetric || op.coordinates == align_corners;
  if (op.interpolation == junco::Interpolation::nearest) {
    // A whole multiple puts no centre halfway between two pixels.
    const bool rounds_alike =
        op.nearest == half_up || (op.nearest == half_down && is_whole_multiple);
    const bool floors = op.coordinates == asymmetric || op.coordinates == pixel_centre;
    is_known = floors       ? op.nearest == floor
               : is_centred ? rounds_alike
                            : resize.m_AlignCorners && op.nearest == half_up;
  } else {
    resize.m_Method = ResizeMethod::Bilinear;
  }
  demand(is_known && op.interpolation != junco::Interpolation::cubic && !op.antialias &&
             op.fit == junco::Fit::stretch,
         "Arm NN does not sample in this way");
}

Term raise_resize(const junco::Resize& op, const Use& use) {
  const junco::Shape from = use[0].known_shape();
  const junco::Shape to = use.result().shape;
  demand(from.rank() == 4 && from[0] == to[0] && (from[3] == to[3] || from[1] == to[1]),
         "Arm NN resizes only the height and the width of images");
  if (use[2] && use[2].known_shape().elements() > 0) {
    demand(use[2].constant() != nullptr, "its scales are known only at run time");
    const auto scales = use[2].real().constant()->values<float>();
    for (std::size_t i = 0; i < scales.size(); ++i) {
      const int axis = op.axes.empty() ? static_cast<int>(i) : use[0].axis(op.axes[i]);
      demand(scales[i] * static_cast<float>(from[axis]) == static_cast<float>(to[axis]),
             "Arm NN needs scales that give whole extents");
    }
  }
  const int height = from[3] == to[3] ? 1 : 2;
  ResizeDescriptor resize;
  resize.m_DataLayout = height == 1 ? DataLayout::NHWC : DataLayout::NCHW;
  resize.m_TargetHeight = static_cast<std::uint32_t>(to[height]);
  resize.m_TargetWidth = static_cast<std::uint32_t>(to[height + 1]);
  const auto is_multiple = [&](int axis) { return from[axis] > 0 && to[axis] % from[axis] == 0; };
  set_sampling(op, is_multiple(height) && is_multiple(height + 1), resize);
  return use.raiser.layer(LayerType::Resize, resize, {use[0]}, use.result());
}

constexpr Raising statistics_list[] = {
    raising<junco::Reduce, raise_reduce>,
    raising<junco::ArgMax, raise_extreme<junco::ArgMax, ArgMinMaxFunction::Max>>,
    raising<junco::ArgMin, raise_extreme<junco::ArgMin, ArgMinMaxFunction::Min>>,
    raising<junco::Softmax, raise_softmax>,
    raising<junco::Normalize, raise_normalize>,
    raising<junco::Resize, raise_resize>,
};

}  // namespace

std::span<const Raising> statistics_raisings() { return statistics_list; }

}  // namespace armnn::detail::raise
