#include "arm_compute/detail/movement.h"

#include <algorithm>

#include "arm_compute/src/images.hpp"
#include "arm_compute/src/operands.hpp"

namespace arm_compute::detail {
namespace {

Border border_of(PaddingMode mode) {
  if (mode == PaddingMode::CONSTANT) return Border::constant;
  return mode == PaddingMode::REFLECT ? Border::reflect : Border::symmetric;
}

Term padded(const Term& x, const PaddingList& pads, Border border, const PixelValue& value) {
  Pad pad = {Ints(2 * x.rank()), border};
  for (int i = 0; i < std::ssize(pads); ++i) {
    pad.pads[2 * x.axis(axis_of(i))] = pads[i].first;
    pad.pads[2 * x.axis(axis_of(i)) + 1] = pads[i].second;
  }
  return x.then(pad, {no_value, border == Border::constant ? element_like(x, value) : Term()});
}

/// Stands for the result of a function whose settings are not known yet.
void reserve(Builder& builder, In input, Out output) {
  const Term x = builder.stored(input, "input", exactly(4));
  const Shape shape(extents_of(builder.info(output, "output").tensor_shape()));
  builder.moved(output, x.reshape({-1}).slice(0, 0, 1).then(Broadcast{ints_of(shape)}));
}

std::optional<Ints> settings_of(Builder& builder, In tensor, const char* role, size_t count) {
  require(builder.info(tensor, role).tensor_shape().total_size() == count,
          "{} must have {} elements", role, count);
  return builder.setting(tensor, role);
}

}  // namespace

void build_Copy(Builder& builder, In input, Out output) {
  builder.moved(output, builder.stored(input));
}

void build_ReshapeLayer(Builder& builder, In input, Out output) {
  const Term x = builder.stored(input);
  const TensorShape& shape = builder.planned(output).tensor_shape();
  require(shape.total_size() > 0, "output must have a shape");
  builder.moved(output, x.reshape(extents_of(shape)));
}

void build_FlattenLayer(Builder& builder, In input, Out output) {
  TensorShape shape = builder.info(input, "input").tensor_shape();
  shape.collapse(3);
  builder.moved(output, builder.stored(input).reshape(extents_of(shape)));
}

void build_Permute(Builder& builder, In input, Out output, const PermutationVector& order) {
  const Term x = builder.stored(input, "input", at_least(order.num_dimensions()));
  Ints axes = axes_below(x.rank());
  for (size_t i = 0; i < order.num_dimensions(); ++i) {
    axes[x.axis(axis_of(i))] = x.axis(axis_of(dimension_of(order[i])));
  }
  builder.moved(output, x.transpose(axes));
}

void build_Transpose(Builder& builder, In input, Out output) {
  builder.keep_output_rank(2);
  build_Permute(builder, input, output, {1U, 0U});
}

void build_Tile(Builder& builder, In input, Out output, const Multiples& multiples) {
  const Term x = builder.stored(input, "input", at_least(std::ssize(multiples)));
  Ints repeats(x.rank(), 1);
  std::ranges::copy(multiples, repeats.rbegin());
  builder.moved(output, tile(x, repeats));
}

void build_Reverse(Builder& builder, In input, Out output, In axes, bool inverted) {
  const std::int64_t rank = builder.info(input, "input").num_dimensions();
  Ints reversed;
  for (const std::int64_t axis : builder.setting(axes, "axes").value_or(Ints())) {
    const int given = dimension_of(axis, rank);
    const int dimension = inverted ? dimension_of(rank - 1 - given) : given;
    if (dimension < rank && std::ranges::count(reversed, axis_of(dimension)) == 0) {
      reversed.push_back(axis_of(dimension));
    }
  }
  const Term x = builder.stored(input);
  builder.moved(output,
                reversed.empty() ? x : compose::reverse(x, Term::list(x.emitter(), reversed)));
}

void build_PadLayer(Builder& builder, In input, Out output, const PaddingList& pads,
                    const PixelValue& value, PaddingMode mode) {
  const Term x = builder.stored(input, "input", at_least(std::ssize(pads)));
  builder.moved(output, padded(x, pads, border_of(mode), value));
}

void build_FillBorder(Builder& builder, Out input, unsigned int width, BorderMode mode,
                      const PixelValue& value) {
  BorderSize border(mode == BorderMode::UNDEFINED ? 0 : width);
  border.limit(builder.info(input, "input").padding());
  const Term y = padded(builder.stored(input, "input", at_least(2)),
                        {{border.left, border.right}, {border.top, border.bottom}},
                        mode == BorderMode::REPLICATE ? Border::edge : Border::constant, value);
  builder.overwrite(input, y, border);
}

void build_Fill(Builder& builder, Out output, const PixelValue& value) {
  const ITensorInfo& info = builder.info(output, "output");
  const Term zero = builder.constant(junco::Tensor({storage_of(info.data_type())}));
  builder.moved(output, element_like(zero, value).then(Broadcast{extents_of(info.tensor_shape())}));
}

void build_Range(Builder& builder, Out output, float start, float end, float step) {
  const auto scalar = [&](float number) {
    return builder.constant(junco::Tensor::of<float>({}, {number}));
  };
  Term numbers = scalar(start).then(Range{}, {scalar(end), scalar(step)});
  // The sequence goes on to the end of a longer output.
  const auto length = static_cast<std::int64_t>(builder.planned(output).dimension(0));
  if (numbers.known_extent(0) > 0 && numbers.known_extent(0) < length) {
    numbers = counted(numbers, length).real() * step + start;
  }
  builder.output(output, numbers.as(builder.encoding_for(output, {DType::f32})));
}

void build_ChannelShuffleLayer(Builder& builder, In input, Out output, unsigned int groups) {
  const bool is_first = is_channels_first(builder.info(input, "input").data_layout());
  const Term x = builder.stored(input, "input", at_least(3));
  builder.moved(output, compose::shuffle_channels(x, groups, is_first ? -3 : -1));
}

void build_DepthToSpaceLayer(Builder& builder, In input, Out output, int32_t block) {
  const Images images(builder, input);
  images.move(output, compose::depth_to_space(images.x, block, compose::BlockOrder::channels_last));
}

void build_SpaceToDepthLayer(Builder& builder, In input, Out output, int32_t block) {
  const Images images(builder, input);
  images.move(output, compose::space_to_depth(images.x, block, compose::BlockOrder::channels_last));
}

void build_ReorgLayer(Builder& builder, In input, Out output, int32_t stride) {
  build_SpaceToDepthLayer(builder, input, output, stride);
}

void build_space_to_batch(Builder& builder, In input, int block_x, int block_y,
                          const Size2D& before, const Size2D& after, Out output) {
  const Images images(builder, input);
  const Ints first = spatial(before);
  const Ints last = spatial(after);
  images.move(output,
              space_to_batch(images.x, {block_y, block_x}, {first[0], last[0], first[1], last[1]}));
}

void build_space_to_batch(Builder& builder, In input, In block, In pads, Out output) {
  builder.info(input, "input");
  const std::optional<Ints> sizes = settings_of(builder, block, "block", 2);
  const std::optional<Ints> sides = settings_of(builder, pads, "pads", 4);
  if (!sizes || !sides) return reserve(builder, input, output);
  build_space_to_batch(builder, input, (*sizes)[0], (*sizes)[1], Size2D((*sides)[0], (*sides)[2]),
                       Size2D((*sides)[1], (*sides)[3]), output);
}

void build_batch_to_space(Builder& builder, In input, int32_t block_x, int32_t block_y, Out output,
                          const CropInfo& crops) {
  const Images images(builder, input);
  const Ints pairs = extents_of({crops.right, crops.left, crops.bottom, crops.top}, 4);
  images.move(output, batch_to_space(images.x, {block_y, block_x}, pairs));
}

void build_batch_to_space(Builder& builder, In input, In block, Out output) {
  builder.info(input, "input");
  const std::optional<Ints> sizes = settings_of(builder, block, "block", 2);
  if (!sizes) return reserve(builder, input, output);
  build_batch_to_space(builder, input, (*sizes)[0], (*sizes)[1], output, {});
}

}  // namespace arm_compute::detail
