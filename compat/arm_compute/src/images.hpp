#pragma once

#include "arm_compute/src/builder.hpp"
#include "common/src/movement.hpp"

namespace arm_compute::detail {

/// `rank` is 4 for images and 5 for volumes.
inline bool is_channels_first(DataLayout layout, int rank = 4) {
  const DataLayout first = rank == 4 ? DataLayout::NCHW : DataLayout::NCDHW;
  const DataLayout last = rank == 4 ? DataLayout::NHWC : DataLayout::NDHWC;
  require(layout == first || layout == last, "the layout must be {} or {}, not {}",
          string_from_data_layout(first), string_from_data_layout(last),
          string_from_data_layout(layout));
  return layout == first;
}

/// A function's input, channels-last, and the way back to its layout.
struct Images {
  /// A `layout` other than UNKNOWN replaces the input's own.
  Images(Builder& owner, Operand input, DataLayout layout = DataLayout::UNKNOWN, int rank = 4)
      : builder(owner),
        is_first(is_channels_first(
            layout != DataLayout::UNKNOWN ? layout : owner.info(input, "input").data_layout(),
            rank)),
        x(to_channels_last(owner.input(input, "input", exactly(rank)), is_first)) {}

  Encoding encoding_for(Operand output) const { return builder.encoding_for(output, x.encoding()); }
  void write(Operand output, const Term& y, const std::string& role = "output") const {
    builder.output(output, from_channels_last(y, is_first), role);
  }
  void move(Operand output, const Term& y) const {
    builder.moved(output, from_channels_last(y, is_first));
  }
  /// The height and the width of a tensor in this layout.
  Ints plane_of(const ITensorInfo& info) const {
    const Ints extents = extents_of(info.tensor_shape(), 4);
    return is_first ? Ints{extents[2], extents[3]} : Ints{extents[1], extents[2]};
  }

  Builder& builder;
  bool is_first;
  Term x;
};

// Junco lists spatial axes from the outermost.
inline Ints spatial(const Size2D& size) { return extents_of({size.x(), size.y()}, 2); }
inline Ints spatial(const Size3D& size) { return extents_of({size.x(), size.y(), size.z()}, 3); }

/// How a window moves over each spatial axis.
struct Sliding {
  Sliding(const PadStrideInfo& window)
      : strides{window.stride().second, window.stride().first},
        before{window.pad_top(), window.pad_left()},
        after{window.pad_bottom(), window.pad_right()},
        rounds_up(window.round() == DimensionRoundingType::CEIL) {}
  Sliding(const Size3D& steps, const Padding3D& pads, DimensionRoundingType rounding)
      : strides(spatial(steps)),
        before(spatial({pads.left, pads.top, pads.front})),
        after(spatial({pads.right, pads.bottom, pads.back})),
        rounds_up(rounding == DimensionRoundingType::CEIL) {}

  /// A stride may be 0 along an axis that holds just one window. This makes it 1.
  Sliding fitted_to(const Term& x, const Ints& reaches) const {
    Sliding fitted = *this;
    for (int i = 0; i < std::ssize(strides); ++i) {
      const bool has_one = before[i] + x.known_extent(i + 1) + after[i] == reaches[i];
      if (strides[i] == 0 && has_one) fitted.strides[i] = 1;
    }
    return fitted;
  }

  /// `after`, grown so that it holds the last window where their number is rounded up.
  Ints rounded_after(const Term& x, const Ints& reaches) const {
    Ints pads = after;
    for (int i = 0; rounds_up && i < std::ssize(pads); ++i) {
      require(strides[i] > 0, "a stride must be positive");
      pads[i] +=
          wrap_around(reaches[i] - (before[i] + x.known_extent(i + 1) + after[i]), strides[i]);
    }
    return pads;
  }

  Ints strides;
  Ints before;
  Ints after;
  bool rounds_up;
};

}  // namespace arm_compute::detail
