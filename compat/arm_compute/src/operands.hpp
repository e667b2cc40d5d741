#pragma once

#include <initializer_list>

#include "arm_compute/src/builder.hpp"

// For recipes that compute in float32, whatever the types of their tensors.

namespace arm_compute::detail {

/// Throws unless the tensor has one of those types.
inline void require_type_among(Builder& builder, Operand operand, const std::string& role,
                               std::initializer_list<DataType> types) {
  if (std::ranges::count(types, builder.info(operand, role).data_type()) > 0) return;
  std::string names;
  for (const DataType type : types)
    names += (names.empty() ? "" : " or ") + string_from_data_type(type);
  throw BadInput(fmt::format("{} must be {}", role, names));
}

/// Reads a tensor that must have one of those types.
inline Term typed_input(Builder& builder, Operand operand, const std::string& role, int rank,
                        std::initializer_list<DataType> types) {
  require_type_among(builder, operand, role, types);
  return builder.input(operand, role, exactly(rank));
}

/// Writes real numbers to an output of the type of `like`. The output keeps its own quantization,
/// if it has one.
inline void write_like(Builder& builder, Operand output, const Term& value, const Encoding& like,
                       const std::string& role = "output") {
  const Encoding encoding = builder.encoding_for(output, like, role);
  require(encoding.dtype == like.dtype, "{} must be {}", role,
          string_from_data_type(data_type_of(like)));
  builder.output(output, value.as(encoding), role);
}

/// A float32 list.
inline Term float_list(Builder& builder, const std::vector<float>& values) {
  return builder.constant(junco::Tensor::of<float>({std::ssize(values)}, values));
}

/// The numbers from 0 to below `count`, in an axis that has `axes_after` axes of extent 1.
inline Term counted(const Term& neighbour, std::int64_t count, std::int64_t axes_after = 0) {
  return compose::count_along(Term::list(neighbour.emitter(), {count}), axes_after);
}

}  // namespace arm_compute::detail
