#include "backends/cpu/copy/borders.hpp"

#include "backends/cpu/copy/gathered_runs.hpp"
#include "backends/cpu/copy/strided_copy.hpp"
#include "ops/pad.hpp"
#include "ops/support/shapes.hpp"

namespace junco::backends::cpu {
namespace {

/// Three stretches for each of five axes. More come from pads that are longer than their axis.
constexpr std::size_t most_copies = 243;

/// Consecutive places of a padded axis whose sources lie at equal steps.
struct Stretch {
  std::int64_t first;
  std::int64_t source;
  std::int64_t length = 1;
  std::int64_t step = 0;
};

std::vector<Stretch> stretches_of(std::int64_t extent, std::int64_t before, std::int64_t after,
                                  Border border) {
  std::vector<Stretch> stretches;
  const auto add_margin = [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t place = begin; place < end && stretches.size() <= most_copies; ++place) {
      const std::int64_t source = ops::place_within(place, extent, border);
      if (place > begin) {
        Stretch& last = stretches.back();
        if (last.length == 1) last.step = source - last.source;
        if (source == last.source + last.length * last.step) {
          ++last.length;
          continue;
        }
      }
      stretches.push_back({before + place, source});
    }
  };
  add_margin(-before, 0);
  stretches.push_back({before, 0, extent, 1});
  add_margin(extent, extent + after);
  return stretches;
}

/// A copy for each choice of a stretch along every axis, or none if those are too many.
std::vector<StridedCopy> copies_for(const Site& site, const Ints& pads, Border border) {
  struct Block {
    std::vector<StridedLoop> loops;
    Offsets start;
  };
  const Shape& shape = site.input(0).shape;
  const std::vector<std::ptrdiff_t> from = strides_of(site.input(0));
  const std::vector<std::ptrdiff_t> to = strides_of(site.output());
  std::vector<Block> blocks(1);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const std::size_t pair = std::size_t{2} * axis;
    std::vector<Block> cut;
    for (const Stretch& stretch : stretches_of(shape[axis], pads[pair], pads[pair + 1], border)) {
      for (Block block : blocks) {
        block.loops.push_back({stretch.length, {to[axis], stretch.step * from[axis]}});
        block.start[0] += stretch.first * to[axis];
        block.start[1] += stretch.source * from[axis];
        cut.push_back(std::move(block));
      }
      if (cut.size() > most_copies) return {};
    }
    blocks = std::move(cut);
  }
  std::vector<StridedCopy> copies;
  copies.reserve(blocks.size());
  for (const Block& block : blocks) copies.push_back({Nest(block.loops), block.start});
  return copies;
}

/// Pads one axis after another, from a list of each place's source.
void lower_axis_by_axis(const Ints& pads, Border border, Lowering& lowering) {
  ir::ValueId input = lowering.site().id(0);
  TensorType type = lowering.site().input(0);
  const Shape result = lowering.site().output().shape;
  for (int axis = result.rank() - 1; axis >= 0; --axis) {
    const std::int64_t extent = type.shape[axis];
    if (extent == result[axis]) continue;
    const std::int64_t run_bytes = strides_of(type)[axis];
    Ints starts(result[axis]);
    for (std::int64_t i = 0; i < result[axis]; ++i) {
      starts[i] = ops::place_within(i - pads[std::size_t{2} * axis], extent, border) * run_bytes;
    }
    const ir::ValueId list =
        lowering.add_constant(Tensor::of<std::int64_t>({result[axis]}, starts));
    type.shape[axis] = result[axis];
    const ir::ValueId output =
        type.shape == result ? lowering.output() : lowering.add_temporary(type);
    const std::int64_t slabs = ops::extents_between(type.shape, 0, axis).elements();
    lower_gather({.inputs = {input, list}, .outputs = {output}},
                 {slabs, extent * run_bytes, slabs, result[axis], run_bytes}, lowering);
    input = output;
  }
}

}  // namespace

void lower_borders(const Ints& pads, Border border, Lowering& lowering) {
  const Site site = lowering.site();
  const std::vector<StridedCopy> copies = copies_for(site, pads, border);
  if (copies.empty()) return lower_axis_by_axis(pads, border, lowering);
  const auto element_bytes = static_cast<std::ptrdiff_t>(size_of(site.output().dtype));
  lower_strided_copies({.inputs = {site.id(0)}}, copies, element_bytes, lowering);
}

}  // namespace junco::backends::cpu
