#include "backends/cpu/pipeline.hpp"

#include <bit>

#include "backends/cpu/blocks.hpp"
#include "core/dtype.hpp"

namespace junco::backends::cpu {
namespace {

// The padding also keeps the slots' addresses from being alike in their low 12 bits, which would
// make loads wait for unrelated stores.
constexpr std::ptrdiff_t slot_bytes = block_bytes + 4 * kernels::ExpandArgs::overrun;

Blocks blocks_of(const Site& site, std::size_t element_bytes) {
  const std::array types = {&site.output(), &site.input(0), &site.input(1)};
  for (const TensorType* type : types)
    element_bytes = std::max(element_bytes, size_of(type->dtype));
  return {types, block_bytes / static_cast<std::ptrdiff_t>(element_bytes)};
}

/// What a task last made of an operand, in two slots of its scratch memory.
struct Staged {
  std::byte* slots;
  const std::byte* source = nullptr;
  std::int64_t count = 0;
  const std::byte* data = nullptr;
};

/// Brings an operand's blocks into the form that the kernel reads.
class Feed {
 public:
  Feed(const Lowering& lowering, const Blocks& blocks, std::size_t operand, const Conversion& widen)
      : operand_(operand), widen_(widen), row_length_(blocks.row_length()) {
    if (blocks.is_dense(operand + 1)) return;
    static constexpr std::array by_size = {DType::u8, DType::u16, DType::u32, DType::u64};
    const std::size_t size = size_of(lowering.site().input(operand).dtype);
    expand_ = blocks.repeats_along_rows(operand + 1)
                  ? lowering.find<kernels::ExpandArgs>("repeat", by_size[std::countr_zero(size)])
                  : lowering.find<kernels::ExpandArgs>("copy", DType::u8);
    row_bytes_ = row_length_ * static_cast<std::ptrdiff_t>(size);
    row_offsets_ = blocks.row_offsets(operand + 1);
  }

  bool is_staged() const { return expand_ || widen_; }
  const kernels::Entry* expansion() const { return expand_.entry; }

  const std::byte* read(const Task& task, const Offsets& at, std::int64_t count,
                        Staged& staged) const {
    const std::byte* source = task.input(operand_) + at[operand_ + 1];
    if (!is_staged()) return source;
    if (source != staged.source || count > staged.count) stage(source, count, staged);
    return staged.data;
  }

 private:
  void stage(const std::byte* source, std::int64_t count, Staged& staged) const {
    staged = {staged.slots, source, count, source};
    if (expand_) {
      const std::int64_t rows = (count + row_length_ - 1) / row_length_;
      expand_({source, staged.slots, row_offsets_.data(), rows, row_bytes_});
      staged.data = staged.slots;
    }
    if (widen_) {
      widen_(staged.data, staged.slots + slot_bytes, count);
      staged.data = staged.slots + slot_bytes;
    }
  }

  std::size_t operand_;
  Conversion widen_;
  kernels::Kernel<kernels::ExpandArgs> expand_;
  std::int64_t row_length_;
  std::ptrdiff_t row_bytes_ = 0;
  std::vector<std::int32_t> row_offsets_;
};

/// A step with the operands that match the result's elements, one for one, open to overwriting.
Step step_for(const Site& site) {
  Step step{.inputs = site.node.inputs};
  const TensorType& result = site.output();
  for (std::size_t i = 0; i < 2; ++i) {
    const TensorType& operand = site.input(i);
    if (operand.shape.elements() == result.shape.elements() &&
        size_of(operand.dtype) == size_of(result.dtype)) {
      step.in_place_inputs |= 1U << i;
    }
  }
  return step;
}

/// With nothing to broadcast or convert, a task is one call of the kernel.
void lower_flat(const Pipeline& pipeline, Lowering& lowering) {
  const Site site = lowering.site();
  const std::size_t a = pipeline.is_swapped ? 1 : 0;
  const std::array sizes = {size_of(site.input(a).dtype), size_of(site.input(1 - a).dtype),
                            size_of(site.output().dtype)};
  const Split split = split_work(site.output().shape.elements(), pipeline.cycles,
                                 lowering.threads(), buffer_alignment);
  Step step = step_for(site);
  step.run = [=, kernel = pipeline.kernel, arithmetic = pipeline.arithmetic](const Task& task) {
    const std::int64_t begin = split.begin(task.index);
    kernel({task.input(a) + begin * sizes[0], task.input(1 - a) + begin * sizes[1],
            task.output() + begin * sizes[2], split.end(task.index) - begin, &arithmetic});
  };
  lowering.emit(std::move(step), split, {pipeline.kernel.entry});
}

void lower_in_blocks(const Pipeline& pipeline, Lowering& lowering) {
  const Blocks blocks = blocks_of(lowering.site(), pipeline.element_bytes);
  const Feed a(lowering, blocks, pipeline.is_swapped ? 1 : 0, pipeline.widen[0]);
  const Feed b(lowering, blocks, pipeline.is_swapped ? 0 : 1, pipeline.widen[1]);
  const Split split = split_work(
      blocks.count(), pipeline.cycles * static_cast<double>(blocks.size()), lowering.threads());
  Step step = step_for(lowering.site());
  step.scratch_bytes = 5 * slot_bytes;
  step.run = [=](const Task& task) {
    Staged staged_a{task.scratch};
    Staged staged_b{task.scratch + 2 * slot_bytes};
    blocks.walk(
        split.begin(task.index), split.end(task.index), [&](const Offsets& at, std::int64_t count) {
          std::byte* output = task.output() + at[0];
          const kernels::BinaryArgs args{a.read(task, at, count, staged_a),
                                         b.read(task, at, count, staged_b),
                                         pipeline.narrow ? task.scratch + 4 * slot_bytes : output,
                                         count, &pipeline.arithmetic};
          pipeline.kernel ? pipeline.kernel(args) : pipeline.scalar(args);
          if (pipeline.narrow) pipeline.narrow(args.output, output, count);
        });
  };
  if (!pipeline.kernel) step.kernel = "binary.scalar";
  lowering.emit(
      std::move(step), split,
      {pipeline.kernel.entry, a.expansion(), b.expansion(), pipeline.widen[0].kernel.entry,
       pipeline.widen[1].kernel.entry, pipeline.narrow.kernel.entry});
}

}  // namespace

Conversion conversion(const Lowering& lowering, std::string_view variant,
                      const TensorType& stored) {
  kernels::ConvertArgs constants{};
  if (stored.quantization) {
    const IntegerRange range = range_of(stored.dtype);
    constants.scale = stored.quantization.scale();
    constants.zero_point = stored.quantization.zero_point();
    constants.low = static_cast<std::int32_t>(range.min);
    constants.high = static_cast<std::int32_t>(range.max);
  }
  return {lowering.find<kernels::ConvertArgs>(variant, stored.dtype), constants};
}

bool is_reused(const Site& site, std::size_t operand, std::size_t element_bytes) {
  return blocks_of(site, element_bytes).is_reused(operand + 1);
}

void lower_pipeline(const Pipeline& pipeline, Lowering& lowering) {
  const Site site = lowering.site();
  const std::int64_t elements = site.output().shape.elements();
  const bool is_flat =
      site.input(0).shape.elements() == elements && site.input(1).shape.elements() == elements;
  const bool converts = pipeline.widen[0] || pipeline.widen[1] || pipeline.narrow;
  is_flat&& pipeline.kernel && !converts ? lower_flat(pipeline, lowering)
                                         : lower_in_blocks(pipeline, lowering);
}

}  // namespace junco::backends::cpu
