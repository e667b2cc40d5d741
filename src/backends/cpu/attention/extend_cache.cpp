#include <cstring>

#include "backends/cpu/copy/strided_copy.hpp"
#include "backends/cpu/cost_model.hpp"
#include "ops/attend.hpp"

namespace junco::backends::cpu {
namespace {

/// A task is some of the result's rows, counted through all the heads.
struct ExtendStep {
  std::int64_t batch;
  std::int64_t heads;  ///< of a sequence
  // In rows.
  std::int64_t past;
  std::int64_t added;
  std::int64_t capacity;
  std::int64_t row_bytes;
  Offsets new_strides;
  bool shares_length;
  Split split;

  void operator()(const Task& task) const {
    const ops::PerSequence lengths = {task.input<std::int64_t>(2), shares_length};
    ops::check_kept_rows(lengths, batch, past);
    const std::int64_t begin = split.begin(task.index);
    const std::int64_t end = split.end(task.index);
    for (std::int64_t head = begin / capacity; head * capacity < end; ++head) {
      write(task, head, lengths.at(head / heads),
            std::max<std::int64_t>(begin - head * capacity, 0),
            std::min(end - head * capacity, capacity));
    }
  }

  /// The rows `[first, end)` of one head.
  void write(const Task& task, std::int64_t head, std::int64_t kept, std::int64_t first,
             std::int64_t end) const {
    const std::int64_t first_new = std::clamp(kept, first, end);
    const std::int64_t end_of_new = std::clamp(kept + added, first, end);
    std::byte* const to = task.output() + head * capacity * row_bytes;
    if (task.output() != task.input(0)) {
      std::memcpy(to + first * row_bytes,
                  task.input(0) + (head * past + std::min(first, past)) * row_bytes,
                  (first_new - first) * row_bytes);
      std::memset(to + end_of_new * row_bytes, 0, (end - end_of_new) * row_bytes);
    }
    const std::byte* const rows =
        task.input(1) + head / heads * new_strides[0] + head % heads * new_strides[1];
    for (std::int64_t row = first_new; row < end_of_new; ++row) {
      std::memcpy(to + row * row_bytes, rows + (row - kept) * new_strides[2], row_bytes);
    }
  }
};

}  // namespace

template <>
bool supports(const ExtendCache&, const Site&) {
  return true;
}

template <>
void lower(const ExtendCache&, Lowering& lowering) {
  const Site site = lowering.site();
  const Shape& shape = site.output().shape;
  const std::int64_t past = site.input(0).shape[2];
  const std::int64_t row_bytes = shape[3] * static_cast<std::int64_t>(size_of(site.output().dtype));
  const std::vector<std::ptrdiff_t> strides = strides_in_memory(site.id(1), lowering);
  // A cache that keeps its size is most likely in place, which is too little work to share.
  const bool keeps_size = past == shape[2];
  const Split split = split_work(shape[0] * shape[1] * shape[2],
                                 cost::attention::copied_byte * static_cast<double>(row_bytes),
                                 keeps_size ? 1 : lowering.threads());
  lowering.emit({.kernel = "extend",
                 .inputs = {site.id(0), site.id(1), site.id(2)},
                 .run = ExtendStep{shape[0],
                                   shape[1],
                                   past,
                                   site.input(1).shape[2],
                                   shape[2],
                                   row_bytes,
                                   {strides[0], strides[1], strides[2]},
                                   site.input(2).shape[0] == 1,
                                   split},
                 .in_place_inputs = keeps_size ? 1U : 0U,
                 .only_appends = true},
                split, {});
}

}  // namespace junco::backends::cpu
