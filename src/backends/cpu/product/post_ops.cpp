#include "backends/cpu/product/post_ops.hpp"

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/elementwise/chain_runner.hpp"
#include "kernels/copy.hpp"
#include "kernels/simd/control.hpp"

namespace junco::backends::cpu {
namespace {

// Short rows that lie apart are first copied together, this many bytes at a time, to save calls.
constexpr std::ptrdiff_t gathered_bytes = 4096;

}  // namespace

struct PostOps::Program {
  /// What a source has an element for.
  enum class Kind { product, element, channel, all };

  BlockedChain blocked;
  std::vector<Kind> kinds;
  std::int64_t channels;
  std::ptrdiff_t element_bytes;
  /// Whether a block can span rows. It then starts with one, if any source is by channel.
  bool joins_rows;
  /// The call, where there is one and it reads the product alone.
  const Call* function = nullptr;
  kernels::Kernel<kernels::CopyArgs> copy = {};
  std::ptrdiff_t longest_gathered_row = 0;

  /// Whether the patch's rows would be one run of elements, if no gaps lay between them.
  bool can_join(const Patch& patch) const {
    return function != nullptr || (patch.columns == channels && joins_rows);
  }
};

PostOps::PostOps(Lowering& lowering) {
  if (lowering.post_ops().empty()) return;
  Chain chain = make_chain(lowering.post_ops(), lowering);
  if (chain.calls.empty()) return;

  const Shape& shape = lowering.site().output().shape;
  const std::int64_t channels = shape[shape.rank() - 1];
  // Blocks that suit many rows serve any number of them.
  constexpr std::int64_t many_rows = 1 << 16;
  if (has_open_rows(lowering.site())) chain.extents[0] = std::max(chain.extents[0], many_rows);
  using Kind = Program::Kind;
  std::vector<Kind> kinds;
  kinds.reserve(chain.sources.size());
  for (const Source& source : chain.sources) {
    if (source.value == lowering.post_op_input()) {
      kinds.push_back(Kind::product);
    } else if (chain.is_full(source)) {
      kinds.push_back(Kind::element);
    } else {
      kinds.push_back(source.axes == 0 ? Kind::all : Kind::channel);
    }
  }
  const auto element_bytes = static_cast<std::ptrdiff_t>(chain.calls.back().element_bytes);
  const auto program = std::make_shared<Program>(
      Program{{std::move(chain), lowering}, std::move(kinds), channels, element_bytes, true});
  const BlockedChain& blocked = program->blocked;
  if (std::ranges::count(program->kinds, Kind::channel) > 0) {
    program->joins_rows = blocked.blocks().size() > channels;
  }
  if (program->kinds.size() == 1 && blocked.chain().calls.size() == 1) {
    program->function = blocked.chain().calls.data();
  }
  program->copy = lowering.find<kernels::CopyArgs>("chunks", DType::u8);
  program->longest_gathered_row = std::min(
      cost::elementwise::call_bytes * std::ssize(blocked.chain().calls), gathered_bytes / 2);
  program_ = program;
}

double PostOps::cycles_per_element() const {
  return program_ ? program_->blocked.chain().cycles_per_element() : 0;
}

void PostOps::attach(Step& step, std::vector<const kernels::Entry*>& kernels) {
  if (!program_) return;
  const BlockedChain& blocked = program_->blocked;
  first_input_ = step.inputs.size();
  for (std::size_t i = 0; i < program_->kinds.size(); ++i) {
    const bool is_product = program_->kinds[i] == Program::Kind::product;
    step.inputs.push_back(is_product ? ir::no_value : blocked.chain().sources[i].value);
  }
  scratch_offset_ = aligned_size(step.scratch_bytes);
  step.scratch_bytes = scratch_offset_ + gathered_bytes + blocked.scratch_bytes();
  blocked.name_kernels(step, kernels);
  step.add_table(program_.get());
  step.add_table(program_->kinds.data(), program_->kinds.size());
  step.add_table(blocked.broadcasts().data(), blocked.broadcasts().size());
  step.add_table(blocked.chain().calls.data(), blocked.chain().calls.size());
}

void PostOps::operator()(const Task& task, const Patch& patch) const {
  const kernels::SubnormalGuard keeping(kernels::Subnormals::kept);  // post-ops are no products
  const Program& program = *program_;
  const std::ptrdiff_t row_bytes = patch.columns * program.element_bytes;
  if (patch.row_stride == row_bytes || row_bytes > program.longest_gathered_row ||
      patch.rows == 1 || !program.can_join(patch)) {
    return run_in_place(task, patch);
  }
  Patch gathered = patch;
  gathered.data = task.scratch + scratch_offset_;
  gathered.row_stride = row_bytes;
  for (std::int64_t row = 0; row < patch.rows; row += gathered.rows) {
    std::byte* data = patch.data + row * patch.row_stride;
    gathered.first_row = patch.first_row + row;
    gathered.rows = std::min(gathered_bytes / row_bytes, patch.rows - row);
    program.copy({data, patch.row_stride, gathered.data, row_bytes, gathered.rows, row_bytes});
    run_in_place(task, gathered);
    program.copy({gathered.data, row_bytes, data, patch.row_stride, gathered.rows, row_bytes});
  }
}

void PostOps::run_in_place(const Task& task, const Patch& patch) const {
  const Program& program = *program_;
  const std::ptrdiff_t size = program.element_bytes;
  const bool is_dense = patch.row_stride == patch.columns * size;
  if (program.function != nullptr) {
    const std::int64_t count = is_dense ? patch.rows * patch.columns : patch.columns;
    for (std::int64_t row = 0; row < (is_dense ? 1 : patch.rows); ++row) {
      std::byte* data = patch.data + row * patch.row_stride;
      program.function->run({{data, data, data}, data, count});
    }
    return;
  }

  const bool is_one_run = is_dense && program.can_join(patch);
  const std::int64_t length = is_one_run ? patch.rows * patch.columns : patch.columns;
  const std::int64_t block = program.blocked.blocks().size();
  const std::vector<SourceBroadcast>& broadcasts = program.blocked.broadcasts();
  Runner runner(program.blocked, task.scratch + scratch_offset_ + gathered_bytes);
  for (std::int64_t row = 0; row < (is_one_run ? 1 : patch.rows); ++row) {
    for (std::int64_t done = 0; done < length; done += block) {
      std::byte* data = patch.data + row * patch.row_stride + done * size;
      const std::int64_t column = patch.first_column + done;
      const std::int64_t element = (patch.first_row + row) * program.channels + column;
      runner.begin(std::min(block, length - done));
      for (std::size_t i = 0; i < broadcasts.size(); ++i) {
        const std::byte* input = task.input(first_input_ + i);
        using Kind = Program::Kind;
        const Kind kind = program.kinds[i];
        if (kind == Kind::product) {
          runner.read(i, data);
        } else if (kind == Kind::element) {
          runner.read(i, input + element * broadcasts[i].element_bytes);
        } else if (kind == Kind::channel && !is_one_run) {
          runner.read(i, input + column * broadcasts[i].element_bytes);
        } else {
          runner.broadcast(i, input);
        }
      }
      runner.finish(data);
    }
  }
}

}  // namespace junco::backends::cpu
