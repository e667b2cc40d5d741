#include "backends/cpu/product/tables.hpp"

#include <utility>

#include "backends/cpu/product/gemm/streaming.hpp"
#include "backends/cpu/product/prepared.hpp"
#include "core/dtype.hpp"
#include "core/exact_halves.hpp"
#include "core/weights.hpp"

namespace junco::backends::cpu {
namespace {

constexpr std::int64_t table_element_bytes = sizeof(float);

/// With shorter ones, a Gather of many neighbours would be faster on the table itself.
bool gathers_long_columns(const Shape& table, const GatheredRuns& gathered) {
  return table.rank() == 2 && gathered.run_bytes == table_element_bytes &&
         gathered.slabs == table[0] && gathered.slabs_per_list == table[0] &&
         table[0] >= cost::gather::least_packed_column;
}

void lower_column_gather(const Tensor& table, ir::ValueId offsets, std::int64_t count,
                         Lowering& lowering) {
  Convolution product{};
  product.groups = 1;
  product.group_inputs = table.shape()[0];
  product.group_outputs = table.shape()[1];
  product.weights = table;
  product.has_k_by_n_weights = true;
  WeightPacker packer =
      gemm_packer(product, {1, product.depth()}, {DType::f32, lowering}, lowering);
  const auto packed = lowering.weights().get(table, packer.layout_name(), [&] {
    return pack_constant(product, packer, lowering.weights().memory());
  });
  packer.store_as(packed->stored_as);

  const Split split =
      split_work(count, cost::gather::column_element * static_cast<double>(product.depth()),
                 lowering.threads(), buffer_alignment / table_element_bytes);
  const auto run = [packed, packer = std::move(packer), split](const Task& task) {
    for (std::int64_t i = split.begin(task.index); i < split.end(task.index); ++i) {
      packer.unpack_channel(packed->words.get(),
                            task.input<std::int64_t>(0)[i] / table_element_bytes,
                            task.output<float>() + i, split.items);
    }
  };
  lowering.emit({.kernel = "gather", .inputs = {offsets}, .run = run}, split, {});
}

/// Without words unless the table fits 16 bits.
PackedWeights pack_table(const Tensor& table, Lowering& lowering) {
  const std::optional<DType> half = exact_half_type(table.values<float>());
  if (!half) return {table, nullptr, {}};
  PackedWeights packed{table, lowering.weights().memory().allocate(table.bytes() / 2), {}};
  packed.stored_as = *half;
  convert_elements(lowering.find<kernels::ConvertArgs>("from_float32", *half), table.data(),
                   packed.words.get(), table.elements());
  packed.unpack = [widen = lowering.find<kernels::ConvertArgs>("to_float32", *half),
                   count = table.elements()](const std::byte* words, void* elements) {
    convert_elements(widen, words, elements, count);
  };
  return packed;
}

bool lower_half_gather(const Tensor& table, ir::ValueId offsets, const GatheredRuns& gathered,
                       Lowering& lowering) {
  const auto packed =
      lowering.weights().get(table, "table", [&] { return pack_table(table, lowering); });
  if (!packed->words) return false;
  const auto widen = lowering.find<kernels::ConvertArgs>("to_float32", packed->stored_as);
  const Split split = split_gather(gathered, lowering.threads());
  const auto run = [=](const Task& task) {
    for (std::int64_t i = split.begin(task.index); i < split.end(task.index); ++i) {
      const std::int64_t slab = i / gathered.runs_per_slab;
      const std::int64_t* list =
          task.input<std::int64_t>(0) + slab / gathered.slabs_per_list * gathered.runs_per_slab;
      const std::int64_t start = slab * gathered.slab_bytes + list[i % gathered.runs_per_slab];
      convert_elements(widen, packed->words.get() + start / 2,
                       task.output() + i * gathered.run_bytes,
                       gathered.run_bytes / table_element_bytes);
    }
  };
  lowering.emit({.kernel = "gather", .inputs = {offsets}, .run = run}, split, {widen.entry});
  return true;
}

void lower_byte_gather(const Tensor& table, ir::ValueId offsets, const GatheredRuns& gathered,
                       Lowering& lowering) {
  const std::shared_ptr<Weights> weights = Weights::behind(table);
  weights->part_reader();  // so that no run has to fetch the elements
  const Split split = split_gather(gathered, lowering.threads());
  const auto run = [weights, split, bytes = gathered.run_bytes](const Task& task) {
    const std::shared_ptr<const Weights::PartReader> read = weights->part_reader();
    for (std::int64_t i = split.begin(task.index); i < split.end(task.index); ++i) {
      (*read)(task.input<std::int64_t>(0)[i], bytes, task.output() + i * bytes);
    }
  };
  lowering.emit({.kernel = "gather", .inputs = {offsets}, .run = run}, split, {});
}

}  // namespace

bool lower_table_gather(ir::ValueId offsets, const GatheredRuns& gathered, Lowering& lowering) {
  const Tensor* table = lowering.site().constant(0);
  // Only deferred elements can be let go.
  if (table == nullptr || !Weights::behind(*table) || table->bytes() < large_weight_bytes)
    return false;
  if (is_8_bit(table->dtype()) && gathered.slabs == 1 &&
      gathered.run_bytes >= cost::gather::least_unpacked_run_bytes) {
    lower_byte_gather(*table, offsets, gathered, lowering);
    return true;
  }
  if (table->dtype() != DType::f32) return false;
  if (gathers_long_columns(table->shape(), gathered)) {
    lower_column_gather(*table, offsets, gathered.runs_per_slab, lowering);
    return true;
  }
  return gathered.run_bytes >= cost::gather::least_widened_run_bytes &&
         lower_half_gather(*table, offsets, gathered, lowering);
}

}  // namespace junco::backends::cpu
