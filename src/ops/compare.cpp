#include "ops/rules.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/folds.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops::rules {
namespace {

template <class T>
bool holds(Comparison kind, T a, T b) {
  switch (kind) {
    case Comparison::equal: return a == b;
    case Comparison::not_equal: return a != b;
    case Comparison::less: return a < b;
    case Comparison::less_equal: return a <= b;
    case Comparison::greater: return a > b;
    case Comparison::greater_equal: break;
  }
  return a >= b;
}

}  // namespace

template <>
Types infer(const Compare&, Operands in) {
  check_operands(in, {"a", "b"});
  const Encoding a = in[0].type->encoding();
  const Encoding b = in[1].type->encoding();
  check(a.quantization || a == b, "b must be {} like a, not {}", a, b);
  check_computable("a", a, {numbers_of(a)});
  check_computable("b", b, {numbers_of(a)});
  return {{DType::boolean, broadcast(in[0].type->shape, in[1].type->shape)}};
}

template <>
void reference(const Compare& op, Tensors in, Tensors out) {
  const Ints a_offsets = broadcast_offsets(in[0].shape(), out[0].shape());
  const Ints b_offsets = broadcast_offsets(in[1].shape(), out[0].shape());
  const auto compare = [&](const auto& a, const auto& b) {
    generate(out[0], [&](std::int64_t i) -> std::int64_t {
      return holds(op.kind, a[a_offsets[i]], b[b_offsets[i]]) ? 1 : 0;
    });
  };
  if (in[0].quantization()) return compare(load_dequantized(in[0]), load_dequantized(in[1]));
  visit_wide(in[0].dtype(), [&]<class T>(T) { compare(load<T>(in[0]), load<T>(in[1])); });
}

}  // namespace junco::ops::rules
