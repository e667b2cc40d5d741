// The kernels' parameters, read both as C++ and as OpenCL C. Every field has four bytes, so the two
// lay them out alike. Counts and offsets are in elements, and enums have Junco's values.

#ifdef __cplusplus
#pragma once
namespace junco::backends::opencl::params {
#endif

/// How a tensor's numbers are stored. A result is clamped to `[low, high]`: real values for floats,
/// and steps from the zero point for quantized numbers.
struct Format {
  int type;
  int zero_point;
  float scale;
  float low;
  float high;
};

/// A walk over up to four tensors at once. An item takes a run of the last axis.
struct Layout {
  int items;
  int rank;
  int extents[8];
  int strides[8][4];
};

struct Function {
  float alpha;
  float beta;
};

/// Operand 0 of the layout is the result.
struct Elementwise {
  struct Layout layout;
  struct Format y;
  struct Format a;
  struct Format b;
  struct Format c;
  struct Function function;
  int kind;
  float scale;
  float b_scale;
};

enum { most_instructions = 16 };
enum { from_last, from_saved, from_number, from_tensor };
enum { operation_unary, operation_binary, operation_multiply, operation_compare, operation_select };

/// An instruction's operand: the result of the last one or of an earlier one, a number, or a
/// tensor.
struct Source {
  int from;
  int index;  ///< of the instruction or the tensor
  float number;
  int type;
  int strides[8];
};

/// Its result is clamped to `[low, high]`.
struct Instruction {
  int operation;
  int kind;
  struct Function function;
  float scale;
  float low;
  float high;
  int is_saved;
  int source_count;
  struct Source sources[3];
};

/// The result is dense. Its extents are padded with ones in front, and an item takes a run of the
/// last.
struct Group {
  int items;
  int extents[8];
  int result_type;
  int count;
  struct Instruction instructions[most_instructions];
};

struct ExactArithmetic {
  struct Elementwise of;
  int saturates;
  /// A product is scaled by `numerator / 2^shift`, or else by 1 / 255.
  int numerator;
  int shift;
  int is_255th;
  int rounding;
};

/// Tap `k` of output `i` reads input `i * stride + k * dilation - pad_before`. In a transposed
/// convolution, tap `k` of input `i` writes that output.
struct Axis {
  int input;
  int output;
  int size;
  int stride;
  int dilation;
  int pad_before;
  int pad_after;
};

/// Weights as 32-bit words, or float16: [set][group][panel][tap][word][column of the panel].
/// Integers have one more row in each panel, with each column's sum.
struct Packing {
  int groups;
  int columns;  ///< of a group
  int padded_columns;
  int panel;
  int taps;
  int depth;  ///< of a tap
  int words;  ///< of a tap
  int rows;   ///< of a panel
  // In the source.
  int type;
  int column_stride;
  int depth_stride;
  int set_stride;
  int zero_point_step;
};

struct Convolution {
  struct Packing weights;
  struct Axis y;
  struct Axis x;
  int pixels;     ///< of the result, for one set of weights
  int images;     ///< of the result, for a depthwise convolution
  int row_step;   ///< between the pixels of one item
  int bias_type;  ///< -1 for none
  int residual_type;
  int has_slopes;
  int has_pairings;
  struct Format input;
  struct Format result;
  struct Function function;
};

struct Pool {
  int items;
  int channels;
  struct Axis z;
  struct Axis y;
  struct Axis x;
  int is_max;
  int counts_padding;
  struct Format input;
  struct Format result;
};

/// A team takes one place of `kept`, and works on all the places of `members` from there.
struct Reduction {
  struct Layout kept;
  struct Layout members;
  struct Format input;
  struct Format result;
  int kind;
  int is_last;
  float factor;
};

/// Rows of `length` elements that lie `inner` apart.
struct Rows {
  int count;
  int length;
  int inner;
  struct Format input;
  struct Format result;
  float factor;
  int option;
};

struct Normalization {
  struct Rows rows;
  /// Of the scale and the bias, as operands 1 and 2.
  struct Layout layout;
  int scale_type;  ///< -1 for none
  int bias_type;
};

enum { most_masks = 3, widest_head = 128 };

/// A matrix for each head.
struct Matrices {
  int type;
  int row_stride;
  int column_stride;
};

struct Mask {
  struct Matrices matrices;
  int adds;
  int fills_where;  ///< the flag, 0 or 1, for one that does not add
  float fill;
};

struct Attention {
  int rows;
  int depth;
  int keys;
  int width;
  struct Matrices result;
  struct Matrices query;
  struct Matrices key;
  struct Matrices value;
  float key_scale;
  float value_scale;
  float beta;
  int zeroes_nan_weights;
  int mask_count;
  struct Mask masks[most_masks];
};

/// Where an axis's table starts is `starts[axis]`.
struct Remap {
  int items;
  int rank;
  int extents[8];
  int starts[8];
  int type;
  int fill_type;
  int result_type;
};

struct Resample {
  int items;
  int input;
  int output;
  int inner;
  int type;
  int result_type;
  int has_filters;
};

/// Each row of `depth` indices becomes an offset, from the row's own place in `bases`.
struct Locate {
  struct Layout bases;
  int type;
  int depth;
  int extents[8];
  int strides[8];
  int negative_from_end;
  int out_of_range;
};

struct Gather {
  int items;
  int picks;
  int width;
  int lines_per_batch;
  int line_stride;
  int type;
  int result_type;
};

/// The updates are [outer][steps][inner], and only those of one line of steps can collide. Each of
/// `parts` items of a line takes the updates that land in its part of the result.
struct Scatter {
  int items;
  int steps;
  int inner;
  int width;  ///< the updates that share one offset
  int parts;
  int combine;
  int type;
  int result_type;
};

#ifdef __cplusplus
}  // namespace junco::backends::opencl::params
#endif
