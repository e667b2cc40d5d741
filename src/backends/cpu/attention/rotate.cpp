#include "backends/cpu/copy/strided_copy.hpp"
#include "backends/cpu/cost_model.hpp"
#include "kernels/attention.hpp"

namespace junco::backends::cpu {
namespace {

struct RotateStep {
  kernels::Kernel<kernels::RotateArgs> kernel;
  kernels::RotateArgs args;
  Nest rows;  ///< over the output, the input and the angles
  Split split;

  void operator()(const Task& task) const {
    kernels::RotateArgs own = args;
    const Offsets& down = rows.rows().strides;
    rows.walk(split.begin(task.index), split.end(task.index),
              [&](const Offsets& at, std::int64_t runs, std::int64_t count) {
                own.rows = count;
                for (std::int64_t run = 0; run < runs; ++run) {
                  own.output = reinterpret_cast<float*>(task.output() + at[0] + run * down[0]);
                  own.input = task.input(0) + at[1] + run * down[1];
                  own.cosines = task.input(1) + at[2] + run * down[2];
                  own.sines = task.input(2) + at[2] + run * down[2];
                  kernel(own);
                }
              });
  }
};

}  // namespace

template <>
bool supports(const Rotate&, const Site&) {
  return true;
}

template <>
void lower(const Rotate& op, Lowering& lowering) {
  const Site site = lowering.site();
  const Shape& shape = site.output().shape;
  const Shape& angles = site.input(1).shape;
  const std::vector<std::ptrdiff_t> output = strides_of(site.output());
  const std::vector<std::ptrdiff_t> input = strides_in_memory(site.id(0), lowering);
  const std::vector<std::ptrdiff_t> of_angles = strides_of(site.input(1));
  std::vector<StridedLoop> loops;
  for (int axis = 0; axis + 1 < shape.rank(); ++axis) {
    const int own = axis - shape.rank() + angles.rank();
    const bool repeats = own < 0 || angles[own] == 1;
    loops.push_back({shape[axis], {output[axis], input[axis], repeats ? 0 : of_angles[own]}});
  }
  const Nest rows(loops);

  kernels::RotateArgs args{};
  args.width = shape[shape.rank() - 1];
  args.pairs = angles[angles.rank() - 1] / (op.has_angle_per_element ? 2 : 1);
  args.has_angle_per_element = op.has_angle_per_element;
  args.input_stride = rows.row().strides[1];
  args.angle_stride = rows.row().strides[2];
  const auto kernel =
      lowering.find<kernels::RotateArgs>(op.interleaved ? "neighbours" : "halves", DType::f32);
  const Split split = split_work(rows.elements(),
                                 cost::attention::rotated_element * static_cast<double>(args.width),
                                 lowering.threads());
  lowering.emit({.inputs = site.node.inputs, .run = RotateStep{kernel, args, rows, split}}, split,
                {kernel.entry});
}

}  // namespace junco::backends::cpu
