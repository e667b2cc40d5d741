#include <array>
#include <cstring>

#include "ops/rules.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops::rules {

template <>
Types infer(const Select&, Operands in) {
  check_operands(in, {"condition", "a", "b"});
  check_numbers("condition", in[0].type->encoding(), {Numbers::booleans});
  const Encoding a = in[1].type->encoding();
  check(a == in[2].type->encoding(), "b must be {} like a, not {}", a, in[2].type->encoding());
  check_one_scale("a", a);
  return {
      with_shape(a, broadcast(in[0].type->shape, broadcast(in[1].type->shape, in[2].type->shape)))};
}

template <>
void reference(const Select&, Tensors in, Tensors out) {
  std::array<Ints, 3> offsets;
  for (std::size_t i = 0; i < 3; ++i) offsets[i] = broadcast_offsets(in[i].shape(), out[0].shape());
  const auto condition = in[0].values<bool>();
  const std::size_t size = size_of(out[0].dtype());
  auto* result = static_cast<std::byte*>(out[0].mutable_data());
  for (std::size_t i = 0; i < offsets[0].size(); ++i) {
    const std::size_t side = condition[offsets[0][i]] ? 1 : 2;
    const auto* source = static_cast<const std::byte*>(in[side].data());
    std::memmove(result + i * size, source + offsets[side][i] * size, size);
  }
}

}  // namespace junco::ops::rules
