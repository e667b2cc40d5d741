#include "backends/cpu/casts.hpp"

#include "backends/cpu/pipeline.hpp"
#include "core/dtype.hpp"
#include "ops/cast.hpp"

namespace junco::backends::cpu {
namespace {

bool is_half(DType dtype) { return dtype == DType::f16 || dtype == DType::bf16; }

/// Converts to false if no kernel does it.
Conversion kernel_for(DType from, DType to, const Lowering& lowering) {
  if (from == DType::boolean) from = DType::u8;
  const auto find = [&](std::string_view variant, DType dtype) {
    Conversion found = conversion(lowering, variant, {dtype});
    found.constants.scale = 1;
    return found;
  };
  if (from == DType::f32 && is_half(to)) return find("from_float32", to);
  if (from == DType::f32 && to == DType::i32) return find("cast_to_int32", from);
  if (to == DType::f32) return find(from == DType::i32 ? "cast_to_float32" : "to_float32", from);
  if (!is_integer(from) || !is_integer(to)) return {};
  return size_of(from) < size_of(to) ? find("to_" + to_string(to), from)
                                     : find("from_" + to_string(from), to);
}

}  // namespace

void lower_cast(ir::ValueId input, ir::ValueId output, Lowering& lowering) {
  const ir::Graph& graph = lowering.site().graph;
  const DType from = graph.type(input).dtype;
  const DType to = graph.type(output).dtype;
  const Conversion kernel = kernel_for(from, to, lowering);
  const Split split = split_work(graph.type(output).shape.elements(), kernel ? 0.4 : 2,
                                 lowering.threads(), buffer_alignment);
  const auto run = [=, from_size = size_of(from), to_size = size_of(to)](const Task& task) {
    const std::int64_t begin = split.begin(task.index);
    const std::int64_t count = split.end(task.index) - begin;
    const std::byte* source = task.input(0) + begin * from_size;
    std::byte* target = task.output() + begin * to_size;
    kernel ? kernel(source, target, count) : ops::cast_elements(from, source, to, target, count);
  };
  lowering.emit(
      {.kernel = kernel ? "" : "cast.scalar", .inputs = {input}, .outputs = {output}, .run = run},
      split, {kernel.kernel.entry});
}

void lower_in_float32(
    Lowering& lowering,
    const std::function<void(const std::vector<ir::ValueId>&, ir::ValueId)>& body) {
  const Site site = lowering.site();
  std::vector<ir::ValueId> inputs = site.node.inputs;
  if (!is_half(site.output().dtype)) return body(inputs, lowering.job().output);
  for (ir::ValueId& input : inputs) {
    if (input == ir::no_value || !is_half(site.graph.type(input).dtype)) continue;
    const ir::ValueId widened = lowering.add_temporary({DType::f32, site.graph.type(input).shape});
    lower_cast(input, widened, lowering);
    input = widened;
  }
  const ir::ValueId result = lowering.add_temporary({DType::f32, site.output().shape});
  body(inputs, result);
  lower_cast(result, lowering.job().output, lowering);
}

}  // namespace junco::backends::cpu
