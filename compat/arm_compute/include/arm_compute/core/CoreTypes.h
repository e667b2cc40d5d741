#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "arm_compute/core/Dimensions.h"
#include "arm_compute/core/utils/misc/Macros.h"
#include "arm_compute/core/utils/misc/Utility.h"
#include "support/ToolchainSupport.h"

namespace arm_compute {

using half = half_float::half;

// clang-format off
enum class DataType {
  UNKNOWN, U8, S8, QSYMM8, QASYMM8, QASYMM8_SIGNED, QSYMM8_PER_CHANNEL, U16, S16, QSYMM16, QASYMM16,
  U32, S32, U64, S64, BFLOAT16, F16, F32, F64, SIZET
};

enum class Format {
  UNKNOWN, U8, S16, U16, S32, U32, S64, U64, BFLOAT16, F16, F32, UV88, RGB888, RGBA8888, YUV444,
  YUYV422, NV12, NV21, IYUV, UYVY422
};

enum class Channel { UNKNOWN, C0, C1, C2, C3, R, G, B, A, Y, U, V };

/// The hexadecimal digits are: the block of inputs, three for the block of outputs, bfloat16, and 0.
enum class WeightFormat {
  UNSPECIFIED = 0x1, ANY = 0x2,
  OHWI = 0x100100, OHWIo2 = 0x100200, OHWIo4 = 0x100400, OHWIo8 = 0x100800,
  OHWIo16 = 0x101000, OHWIo32 = 0x102000, OHWIo64 = 0x104000, OHWIo128 = 0x108000,
  OHWIo4i2 = 0x200400, OHWIo4i2_bf16 = 0x200410, OHWIo8i2 = 0x200800, OHWIo8i2_bf16 = 0x200810,
  OHWIo16i2 = 0x201000, OHWIo16i2_bf16 = 0x201010, OHWIo32i2 = 0x202000, OHWIo32i2_bf16 = 0x202010,
  OHWIo64i2 = 0x204000, OHWIo64i2_bf16 = 0x204010,
  OHWIo4i4 = 0x400400, OHWIo4i4_bf16 = 0x400410, OHWIo8i4 = 0x400800, OHWIo8i4_bf16 = 0x400810,
  OHWIo16i4 = 0x401000, OHWIo16i4_bf16 = 0x401010, OHWIo32i4 = 0x402000, OHWIo32i4_bf16 = 0x402010,
  OHWIo64i4 = 0x404000, OHWIo64i4_bf16 = 0x404010,
  OHWIo2i8 = 0x800200, OHWIo4i8 = 0x800400, OHWIo8i8 = 0x800800, OHWIo16i8 = 0x801000,
  OHWIo32i8 = 0x802000, OHWIo64i8 = 0x804000
};
// clang-format on

inline int interleave_by(WeightFormat format) { return (static_cast<int>(format) >> 8) & 0xfff; }
inline int block_by(WeightFormat format) { return static_cast<int>(format) >> 20; }
inline bool is_fixed_format(WeightFormat format) { return block_by(format) > 0; }
inline bool is_fixed_format_fast_math(WeightFormat format) {
  return (static_cast<int>(format) & 0x10) != 0;
}

/// Named from the outermost dimension, unlike a TensorShape.
enum class DataLayout { UNKNOWN, NCHW, NHWC, NCDHW, NDHWC };
enum class DataLayoutDimension { CHANNEL, HEIGHT, WIDTH, DEPTH, BATCHES };
enum class DimensionRoundingType { FLOOR, CEIL };
enum class RoundingPolicy { TO_ZERO, TO_NEAREST_UP, TO_NEAREST_EVEN };

class Size2D {
 public:
  Size2D() = default;
  Size2D(size_t w, size_t h) : width(w), height(h) {}
  size_t x() const { return width; }
  size_t y() const { return height; }
  size_t area() const { return width * height; }
  bool operator==(const Size2D& other) const {
    return width == other.width && height == other.height;
  }
  bool operator!=(const Size2D& other) const { return !(*this == other); }
  std::string to_string() const { return std::to_string(width) + "x" + std::to_string(height); }

  size_t width = 0;
  size_t height = 0;
};

class Size3D {
 public:
  Size3D() = default;
  Size3D(size_t w, size_t h, size_t d) : width(w), height(h), depth(d) {}
  size_t x() const { return width; }
  size_t y() const { return height; }
  size_t z() const { return depth; }
  bool operator==(const Size3D& other) const {
    return width == other.width && height == other.height && depth == other.depth;
  }
  bool operator!=(const Size3D& other) const { return !(*this == other); }

  size_t width = 0;
  size_t height = 0;
  size_t depth = 0;
};

struct Padding2D {
  Padding2D() = default;
  Padding2D(size_t l, size_t r, size_t t, size_t b) : left(l), right(r), top(t), bottom(b) {}

  size_t left = 0, right = 0, top = 0, bottom = 0;
};

struct Padding3D {
  Padding3D() = default;
  Padding3D(size_t x, size_t y, size_t z) : Padding3D(x, x, y, y, z, z) {}
  Padding3D(size_t l, size_t r, size_t t, size_t b, size_t f, size_t k)
      : left(l), right(r), top(t), bottom(b), front(f), back(k) {}

  size_t left = 0, right = 0, top = 0, bottom = 0, front = 0, back = 0;
};

using CropInfo = Padding2D;

/// Elements around the plane of dimensions 0 and 1.
struct BorderSize {
  constexpr BorderSize() = default;
  constexpr explicit BorderSize(unsigned int size) : BorderSize(size, size) {}
  constexpr BorderSize(unsigned int top_bottom, unsigned int left_right)
      : BorderSize(top_bottom, left_right, top_bottom, left_right) {}
  constexpr BorderSize(unsigned int t, unsigned int r, unsigned int b, unsigned int l)
      : top(t), right(r), bottom(b), left(l) {}

  constexpr bool uniform() const { return top == right && top == bottom && top == left; }
  constexpr bool empty() const { return top == 0 && uniform(); }
  bool operator==(const BorderSize& other) const {
    return top == other.top && right == other.right && bottom == other.bottom && left == other.left;
  }
  bool operator!=(const BorderSize& other) const { return !(*this == other); }
  void limit(const BorderSize& most) {
    *this = {std::min(top, most.top), std::min(right, most.right), std::min(bottom, most.bottom),
             std::min(left, most.left)};
  }

  unsigned int top = 0, right = 0, bottom = 0, left = 0;
};

using PaddingSize = BorderSize;

class PadStrideInfo {
  using Pair = std::pair<unsigned int, unsigned int>;

 public:
  PadStrideInfo(unsigned int stride_x = 1, unsigned int stride_y = 1, unsigned int pad_x = 0,
                unsigned int pad_y = 0, DimensionRoundingType round = DimensionRoundingType::FLOOR)
      : PadStrideInfo(stride_x, stride_y, pad_x, pad_x, pad_y, pad_y, round) {}
  PadStrideInfo(unsigned int stride_x, unsigned int stride_y, unsigned int pad_left,
                unsigned int pad_right, unsigned int pad_top, unsigned int pad_bottom,
                DimensionRoundingType round)
      : stride_(stride_x, stride_y),
        pads_(pad_top, pad_right, pad_bottom, pad_left),
        round_(round) {}

  Pair stride() const { return stride_; }
  unsigned int pad_left() const { return pads_.left; }
  unsigned int pad_right() const { return pads_.right; }
  unsigned int pad_top() const { return pads_.top; }
  unsigned int pad_bottom() const { return pads_.bottom; }
  DimensionRoundingType round() const { return round_; }
  bool has_padding() const { return !pads_.empty(); }
  bool padding_is_symmetric() const { return pads_ == BorderSize(pads_.top, pads_.left); }
  Pair pad() const {
    ARM_COMPUTE_ERROR_ON_MSG(!padding_is_symmetric(), "the padding is not symmetric");
    return {pads_.left, pads_.top};
  }

 private:
  Pair stride_;
  BorderSize pads_;
  DimensionRoundingType round_;
};

}  // namespace arm_compute
