#include "backends/opencl/ops/remap.hpp"

namespace junco::backends::opencl {

void remap(Lowering& lowering, const Operand& x, const Operand& fill, const PlaceOf& place_of) {
  const Operand& y = lowering.output();
  const Shape& shape = y.type.shape;
  const ops::Strides strides = ops::strides_of(x.type.shape);
  params::Remap parameters{
      to_int(shape.elements()), shape.rank(), {}, {}, type_of(x), type_of(fill), type_of(y)};
  std::vector<std::int32_t> tables;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    parameters.extents[axis] = to_int(shape[axis]);
    parameters.starts[axis] = to_int(tables.size());
    for (std::int64_t output = 0; output < shape[axis]; ++output) {
      const std::int64_t place = place_of(axis, output);
      tables.push_back(place < 0 ? -1 : to_int(place * strides[axis]));
    }
  }
  lowering.launch({"movement", "remap"}, {y, x, fill, lowering.upload(tables)}, parameters,
                  parameters.items);
}

}  // namespace junco::backends::opencl
