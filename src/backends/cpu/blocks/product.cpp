#include "backends/cpu/blocks/product.hpp"

#include <fmt/format.h>

#include "backends/cpu/cost_model.hpp"

namespace junco::backends::cpu {
namespace {

using kernels::BlockGemmArgs;

const BlockMatMul& block_op_of(const Site& site) { return *site.node.op.as<BlockMatMul>(); }

std::string block_kernel_name(const Site& site) {
  const bool has_levels = site.id(ops::block_operand::levels) != ir::no_value;
  return fmt::format("{}{}", has_levels ? "levels" : "bits", block_op_of(site).bits);
}

bool rounds_rows(const Site& site) {
  const BlockMatMul& op = block_op_of(site);
  return op.may_round_input && op.block_size % kernels::RoundedRun::depth == 0 &&
         site.id(ops::block_operand::levels) == ir::no_value;
}

BlockPacking packing_for(const Site& site, const kernels::Entry& kernel) {
  const bool rounds = kernel.dtype == DType::i8;
  const std::int64_t vectors =
      rounds ? BlockGemmArgs::rounded_vectors : BlockGemmArgs::float_vectors;
  return {block_op_of(site), site, vectors * kernel.lanes,
          rounds ? kernels::RoundedRun::depth : BlockGemmArgs::float_run};
}

bool has_constant_blocks(const Site& site) {
  for (std::size_t i = ops::block_operand::weights; i < ops::block_operand::experts; ++i) {
    if (site.id(i) != ir::no_value && !site.constant(i)) return false;
  }
  return true;
}

/// Adds a step that packs the operands, and gives its result.
ir::ValueId pack_blocks_when_running(const BlockPacking& packing, Lowering& lowering) {
  Step step{.kernel = "pack blocks", .inputs = lowering.site().node.inputs};
  step.inputs.resize(ops::block_operand::experts, ir::no_value);
  step.inputs[ops::block_operand::input] = ir::no_value;
  const ir::ValueId packed =
      lowering.add_temporary({DType::u8, {static_cast<std::int64_t>(packing.bytes())}});
  step.outputs = {packed};
  step.run = [packing](const Task& task) {
    BlockOperands<const void*> operands;
    std::copy_n(task.inputs, operands.size(), operands.begin());
    packing.pack(operands, task.output());
  };
  lowering.emit(std::move(step), {.tasks = 1}, {});
  return packed;
}

}  // namespace

BlockProduct::BlockProduct(Lowering lowering, Step& step,
                           std::vector<const kernels::Entry*>& kernels)
    : kernel_(lowering.find<BlockGemmArgs>(block_kernel_name(lowering.site()),
                                           rounds_rows(lowering.site()) ? DType::i8 : DType::f32)),
      rounding_(lowering.find<kernels::RoundRowArgs>(block_kernel_name(lowering.site()),
                                                     kernel_.entry->dtype)),
      packing_(packing_for(lowering.site(), *kernel_.entry)),
      output_(step.outputs.size()),
      post_ops_(lowering) {
  if (has_constant_blocks(lowering.site())) {
    constants_ = pack_block_constants(packing_, lowering);
    packed_ = constants_->words.get();
    step.effort.constant_bytes += packing_.bytes();
  } else {
    packed_input_ = step.inputs.size();
    step.inputs.push_back(pack_blocks_when_running(packing_, lowering));
  }
  step.outputs.push_back(lowering.output());
  for (const kernels::Entry* entry : {rounding_.entry, kernel_.entry}) {
    if (std::ranges::count(kernels, entry) == 0) kernels.push_back(entry);
  }
  if (!rounding_) {
    // The slab is at the start of scratch. All of a step's products have one of the same size.
    const std::int64_t panel = 4 * packing_.panel_columns * packing_.layout.depth;
    step.scratch_bytes =
        std::max<std::size_t>(step.scratch_bytes, std::min(panel, BlockGemmArgs::slab_bytes));
  }
  post_ops_.attach(step, kernels);
}

double BlockProduct::cycles_per_row() const {
  const auto vectors = static_cast<double>(packing_.layout.depth) / kernel_.entry->lanes;
  return static_cast<double>(packing_.columns) *
         (vectors * (rounding_ ? cost::blocks::rounded_vector : 1) +
          post_ops_.cycles_per_element());
}

void BlockProduct::multiply(const Task& task, std::span<const kernels::BlockRow> rows,
                            std::int64_t expert, std::int64_t first_panel,
                            std::int64_t end_panel) const {
  const std::byte* packed = packed_ != nullptr ? packed_ : task.input(packed_input_);
  kernel_({packing_.layout, packed + packing_.offset_of(expert, first_panel),
           packing_.panel_bytes(), column_of(first_panel), column_of(end_panel), rows.data(),
           std::ssize(rows), reinterpret_cast<const float*>(packed), task.scratch});
}

void BlockProduct::finish(const Task& task, std::int64_t first_row, std::int64_t rows,
                          std::int64_t first_panel, std::int64_t end_panel) const {
  if (!post_ops_ || first_panel == end_panel) return;
  const std::int64_t first = column_of(first_panel);
  post_ops_(task, {reinterpret_cast<std::byte*>(result_row(task, first_row) + first),
                   4 * packing_.columns, first_row, rows, first, column_of(end_panel) - first});
}

}  // namespace junco::backends::cpu
