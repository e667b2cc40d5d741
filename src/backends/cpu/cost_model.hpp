#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

// Every cost that the cpu backend reckons with. They choose a convolution's algorithm, a depthwise
// kernel, the layers of a row pipeline, and the number of tasks. (Sizes that only make data fit a
// cache or a buffer stay beside their code.)
//
// The unit is the *cycle*: the time of one multiply-add of vectors. A constant is in cycles for
// each of what it is named after, unless its comment gives another unit. Only those that name a
// processor are known to have been measured; take the others as rough estimates. `junco-costs`
// (bench/costs.cpp) prints what this machine takes beside those that can be measured directly.
//
// Some are marked "rounds": they choose between kernels that round floats differently, so another
// value can change a result's last bits. Nothing that such a choice reads may depend on the threads
// or on the machine's caches.

namespace junco::backends::cpu::cost {

namespace threads {
/// Of work, for each thread that joins in. Handing a task to another core, and fetching its
/// results, takes about a microsecond.
constexpr double worthwhile_thread = 10000;
/// Of work, for each spare task. Those let a thread that is early take from one that was held up.
constexpr double worthwhile_spare_task = 40000;
constexpr double most_tasks_per_thread = 4;
/// The end of a parallel step: threads hand over work, wait for the slower, and fetch the lines
/// along their border.
constexpr double meeting = 3000;
/// Ratios of two cores' times. Cores that differ by less than the least, as some do in their
/// highest frequency, count as equal.
constexpr double least_slowdown = 1.25;
constexpr double most_slowdown = 4;
}  // namespace threads

namespace memory {
/// A vector of weights from the last cache, and from memory, where a large layer's lie at first.
/// The first `cached_weight_bytes` of a layer count as near. Rounds.
constexpr double near_vector = 3;
constexpr double far_vector = 12;
constexpr double cached_weight_bytes = 256 << 10;
/// A byte of large weights, for a kernel that fetches ahead. Measured on Zen 5.
constexpr double streamed_byte = 0.2;
/// A byte of a tensor that comes from or goes to level 3, less what arithmetic hides.
constexpr double level3_byte = 0.1;
/// In sizes of level 2. A thread's tensors start to spill to level 3 from the first. The second is
/// what a core can count on in level 3, whose own size says little: other machines may share it.
constexpr double level2s_before_spilling = 0.4;
constexpr double level2s_in_level3 = 2;

/// Fetching a layer's weights once.
constexpr double fetch(double vectors, std::int64_t lanes) {
  const double cached = cached_weight_bytes / static_cast<double>(4 * lanes);
  return vectors <= cached ? near_vector * vectors
                           : near_vector * cached + far_vector * (vectors - cached);
}
}  // namespace memory

namespace blocks {
/// A vector of columns, for each element of the depth, where the rows are rounded to bytes.
constexpr double rounded_vector = 0.35;
/// Reading a byte of weights from memory.
constexpr double weight_byte = memory::far_vector / 64;
/// Normalizing and rounding an element of a row.
constexpr double staged_element = 1.5;
/// The part of a step that repeating that for spare tasks may take.
constexpr double most_staging = 0.03;
/// In rows: a band reads all the weights, and hides that behind its products only from so many on.
constexpr std::int64_t least_band_rows = 12;
}  // namespace blocks

namespace gemm {
/// Finishing and storing a vector of results.
constexpr double result_vector = 4;
/// One call of a kernel. Rounds.
constexpr double call = 60;
/// In rows: what a call's last tile leaves unfilled. Rounds.
constexpr double idle_rows = 2;
/// Starting a band of a row pipeline. Besides, in rows: it reads all the weights from level 2 once,
/// and may end in a short tile.
constexpr double band = 150;
constexpr double rows_per_band = 2;
/// In rows: a step's reading of the weights.
constexpr std::int64_t rows_per_step = 3;
/// In rows: from here on, widening a narrow panel into scratch costs less than doing so in every
/// tile, unless that is free.
constexpr std::int64_t least_rows_to_widen_first = 48;
/// In bytes: a MatMul's weights are fetched ahead from this size, since a decoder's larger ones
/// push them out of the cache.
constexpr std::size_t least_streamed_matrix = 64 << 10;
/// In a paired tile, adding up the pairs for a vector of results. Rounds.
constexpr std::int64_t pair_sum = 3;
/// In elements: a shallower product does not repay converting its input to 16-bit floats. Rounds.
constexpr std::int64_t least_narrowed_depth = 32;
/// Packing a weight that arrives at run time.
constexpr double packed_float = 0.4;
constexpr double packed_integer = 0.5;
}  // namespace gemm

/// For a core that issues two vector instructions a cycle, of which one may multiply. Those of the
/// kernels round.
namespace depthwise {
/// Besides its multiply-adds, a vector of results costs `new_input` for each vector of inputs that
/// the one before did not read, and in integers `requantized_vector`.
constexpr std::int64_t new_input = 2;
constexpr std::int64_t requantized_vector = 3;
/// A zipped kernel's step along a line, and what each of its segments adds: at strides 1 and 2.
constexpr std::int64_t zipped_step[] = {19, 25};
constexpr std::int64_t zipped_segment[] = {2, 3};
/// What a step adds where there are only 16 registers.
constexpr std::int64_t zipped_spills = 10;
/// Starting a run of channels on a line.
constexpr std::int64_t zipped_run = 16;
/// A ratio of cycles: a kernel replaces a plainer one only below this.
constexpr double most_kernel_ratio = 0.9;
/// A ratio to the direct GEMM's cycles. There is no limit, since the GEMM's estimate leaves out the
/// calls and the short runs that most of its time would go into with such groups.
constexpr double most_ratio = std::numeric_limits<double>::infinity();
/// Starting a band of a row pipeline.
constexpr double band = 200;
/// In pixels: in a narrower strip, the columns that its neighbours read too cost more than cutting
/// the channels does.
constexpr std::int64_t least_strip_pixels = 16;
}  // namespace depthwise

/// All of these round, except the last.
namespace winograd {
/// Transforming a vector of inputs, and of sums, at one point. The second includes the GEMM's own
/// start and end. Measured on Zen 4, with AVX2 and with AVX-512.
constexpr double input_vector = 8;
constexpr double output_vector = 9;
/// Transforming a vector of weights at one point. A sequence whose transformed weights are more
/// than `most_kept_sequence_bytes` does that in each run.
constexpr double weight_vector = 14;
constexpr double most_kept_sequence_bytes = 1 << 20;
/// A ratio to the direct GEMM's cycles. A smaller gain does not repay the larger weights and the
/// larger error.
constexpr double most_ratio = 0.85;
/// A block's values and sums share the level 2 cache with the weights that pass through it.
constexpr std::int64_t block_bytes = 128 << 10;
constexpr std::int64_t most_block_tiles = 48;
/// Of work: with few channels a block may outgrow that, so that each GEMM is worth a dozen calls.
constexpr std::int64_t worthwhile_call = 12 * static_cast<std::int64_t>(gemm::call);
/// Each block fetches all the weights. Beyond `distant_weight_bytes` they are not in level 2, and
/// a block has twice the least tiles.
constexpr std::int64_t least_block_tiles = 12;
constexpr double distant_weight_bytes = 640 << 10;
/// Writing a byte of transformed weights.
constexpr double weight_byte = 0.1;
}  // namespace winograd

namespace row_pipeline {
/// A byte that slides up a window.
constexpr double moved_byte = 1.0 / 16;
/// In lines: in a shorter band, a filter's kernel cannot share its loads between lines.
constexpr std::int64_t least_good_lines = 3;
/// A share of the work. Spare tasks keep threads level, but each computes its border again.
constexpr double most_recomputed_share = 0.02;
}  // namespace row_pipeline

/// For each element.
namespace elementwise {
constexpr double copy = 0.05;
constexpr double conversion = 0.2;
constexpr double arithmetic = 0.3;
constexpr double select = 0.4;
/// A function such as sigmoid.
constexpr double map = 0.5;
/// With a scale that arrives at run time: to bytes, and any other way.
constexpr double quantization = 0.5;
constexpr double scaled_conversion = 0.4;
/// Arithmetic on operands that are first converted to these types.
constexpr double in_float32 = 1;
constexpr double in_int32 = 0.8;
constexpr double in_int64 = 2;
/// Over the kernel's lanes.
constexpr double table_look_up = 2;
/// Where there is no kernel.
constexpr double scalar_cast = 2;
constexpr double scalar_map = 20;
constexpr double scalar_binary = 30;
constexpr double range = 1;
/// The steps around a product of 16-bit operands.
constexpr double half_conversion = 0.3;
constexpr double byte_split = 1;
constexpr double requantization = 6;
/// In elements: in a smaller block, calling the kernels costs more than the cache saves.
constexpr std::int64_t least_block = 256;
/// In bytes: a call costs about as much as copying this many there and back.
constexpr std::ptrdiff_t call_bytes = 256;
}  // namespace elementwise

namespace copy {
constexpr double strided_byte = 0.1;
}  // namespace copy

namespace gather {
/// Checking one component of an index, and turning it into an offset.
constexpr double index = 2;
constexpr double run = 2;
constexpr double byte = 0.1;
/// In bytes: for shorter runs of a table, widening them costs more than fetching less saves.
constexpr std::int64_t least_widened_run_bytes = 256;
/// Shorter rows of a table of bytes are copied from the table itself, which then has to stay.
constexpr std::int64_t least_unpacked_run_bytes = 64;
/// In elements: the shortest column that is read from a product's panels, and each of its elements.
constexpr std::int64_t least_packed_column = 64;
constexpr double column_element = 20;
}  // namespace gather

namespace scatter {
constexpr double index = 1;
constexpr double update = 3;
constexpr double byte = 0.1;
constexpr double quantized_element = 1;
/// In bytes: from this size, writing a slice only once repays sorting the updates.
constexpr std::int64_t wide_slice_bytes = 256;
/// In bytes: tasks share out the columns of a slice when each then gets this much of it.
constexpr std::int64_t long_run_bytes = 4096;
}  // namespace scatter

namespace reduce {
constexpr double row = 15;
constexpr double row_element = 0.2;
/// A vector of results of pooling, or of reducing columns. Each of its taps is a cycle more.
constexpr std::int64_t pooled_vector = 2;
/// Where there is no kernel.
constexpr double scalar_result = 20;
constexpr double scalar_element = 3;
}  // namespace reduce

namespace arg_extreme {
constexpr double byte = 0.06;
constexpr double result = 1;
/// In bytes and in elements: narrower strips of columns, or shorter parts of the axis, would be
/// mostly overhead.
constexpr std::int64_t fewest_strip_bytes = 1024;
constexpr std::int64_t shortest_part = 256;
}  // namespace arg_extreme

namespace top_k {
constexpr double element = 4;
}  // namespace top_k

namespace softmax {
constexpr double element = 1.2;
}  // namespace softmax

namespace normalize {
constexpr double group = 40;
constexpr double element = 0.4;
}  // namespace normalize

namespace attention {
/// Fetching an element of the keys or the values.
constexpr double fetched_float = 0.4;
constexpr std::int64_t softmax_vector = 12;
/// Turning an element in a rotary embedding, and copying a byte of a cache.
constexpr double rotated_element = 0.3;
constexpr double copied_byte = 0.15;
/// In queries. Packing keys and values never pays up to the first, and always does beyond the
/// second. The third share each packed segment, and stay in the second cache meanwhile.
constexpr std::int64_t few_rows = 8;
constexpr std::int64_t most_rows_in_place = 24;
constexpr std::int64_t most_rows_together = 512;
}  // namespace attention

namespace recurrent {
/// The gates of a vector of units, for one step in time.
constexpr std::int64_t gates_vector = 50;
/// In floats: a kernel that takes whole sequences loads all the weights anew for each, which costs
/// nothing only while they are in the first cache. Rounds.
constexpr std::int64_t cached_weights = 4096;
}  // namespace recurrent

namespace resize {
constexpr double interpolated_element = 0.3;
/// With a filter: each place along the axis, and each of its elements.
constexpr double filtered_place = 20;
constexpr double filtered_element = 2;
}  // namespace resize

namespace grid_sample {
constexpr double point = 80;
constexpr double element = 2;
}  // namespace grid_sample

namespace dft {
/// Where there is no kernel: one number in one of the transform's passes.
constexpr double scalar_number = 2;
}  // namespace dft

}  // namespace junco::backends::cpu::cost
