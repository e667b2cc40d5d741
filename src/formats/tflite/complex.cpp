#include "formats/tflite/complex.hpp"

#include <algorithm>

#include "formats/tflite/file/tensors.hpp"

namespace junco::formats::tflite {
namespace {

using enum schema::Builtin;
using Flags = std::vector<bool>;

constexpr schema::Builtin knowing[] = {RFFT2D, REAL, IMAG, COMPLEX_ABS};

/// Each part of their result depends only on that part of their operands.
constexpr schema::Builtin separable[] = {
    ADD,       ADD_N, BROADCAST_TO, CAST,   CONCATENATION, EXPAND_DIMS, GATHER,        GATHER_ND,
    NEG,       PACK,  PAD,          PADV2,  RANK,          RESHAPE,     REVERSE_V2,    SELECT,
    SELECT_V2, SHAPE, SLICE,        SPLIT,  SPLIT_V,       SQUEEZE,     STRIDED_SLICE, SUB,
    SUM,       TILE,  TRANSPOSE,    UNPACK, ZEROS_LIKE};

Flags which_are_complex(const schema::Subgraph& subgraph, std::span<const std::int32_t> tensors) {
  Flags flags;
  flags.reserve(tensors.size());
  for (const std::int32_t index : tensors) {
    flags.push_back(index >= 0 && is_complex(table_at(subgraph.tensors(), index, "tensor")));
  }
  return flags;
}

bool any(const Flags& flags) { return std::ranges::any_of(flags, std::identity()); }

Shape without_last_axis(const Shape& shape) {
  return shape.rank() > 0 ? Shape(std::span(shape.begin(), shape.end() - 1)) : shape;
}

/// 0 for the real part, and 1 for the imaginary one.
Term part_of(const Term& z, int part) { return z.slice(-1, part, part + 1).squeeze({-1}); }

Term joined(const Term& real, const Term& imaginary) {
  return concat({real.unsqueeze({-1}), imaginary.unsqueeze({-1})}, -1);
}

Results convert_part(const Converter& converter, Operation op, const Flags& inputs,
                     const Flags& outputs, int part) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i]) continue;
    op.inputs[i] = part_of(op[i], part);
    op.declared_shapes[i] = without_last_axis(op.declared_shapes[i]);
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i]) op.outputs[i].shape = without_last_axis(op.outputs[i].shape);
  }
  return converter.convert(op);
}

Term product(const Operation& op) {
  const Term a = part_of(op[0], 0);
  const Term b = part_of(op[0], 1);
  const Term c = part_of(op[1], 0);
  const Term d = part_of(op[1], 1);
  return joined(a * c - b * d, a * d + b * c);
}

}  // namespace

Results convert_with_complex(const Converter& converter, const Operation& op,
                             const schema::Subgraph& subgraph) {
  const schema::Builtin builtin = converter.builtin;
  const Flags inputs = which_are_complex(subgraph, items(op.source.inputs()));
  const Flags outputs = which_are_complex(subgraph, items(op.source.outputs()));
  if ((!any(inputs) && !any(outputs)) || std::ranges::count(knowing, builtin) > 0) {
    return converter.convert(op);
  }
  if (builtin == MUL && inputs == Flags{true, true} && outputs[0]) {
    const auto* options = op.find_options<schema::MulOptions>();
    check<Unsupported>(!options || options->activation() == schema::Activation::NONE,
                       "a complex product cannot have an activation");
    return {product(op)};
  }
  check<Unsupported>(std::ranges::count(separable, builtin) > 0,
                     "the operator is not supported for complex numbers");

  Results results = convert_part(converter, op, inputs, outputs, 0);
  if (!any(outputs)) return results;
  if (!any(inputs)) {
    check(builtin == CAST, "its result is complex, but no operand is");
    const Term real(op, results[0]);
    return {joined(real, real.like(0).then(Broadcast{}, {real.shape()}))};
  }
  const Results imaginary = convert_part(converter, op, inputs, outputs, 1);
  for (std::size_t i = 0; i < results.size(); ++i) {
    results[i] = joined({op, results[i]}, {op, imaginary[i]});
  }
  return results;
}

}  // namespace junco::formats::tflite
