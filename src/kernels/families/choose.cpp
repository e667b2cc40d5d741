#include "kernels/families/arrays.hpp"
#include "kernels/families/family.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

constexpr auto equal = [](auto a, auto b) { return a == b; };
constexpr auto not_equal = [](auto a, auto b) { return a != b; };
constexpr auto less = [](auto a, auto b) { return a < b; };
constexpr auto less_equal = [](auto a, auto b) { return a <= b; };

template <class T, const auto& Relation>
void compare(const BinaryArgs& args) {
  combine<Vec<T>>(args, [](Vec<T> a, Vec<T> b) JUNCO_INLINE_LAMBDA {
    return resize<std::uint8_t>(Relation(a, b) & 1);
  });
}

template <class T>
void add_comparisons(Registry& registry, DType dtype) {
  add_kernel(registry, "equal", dtype, compare<T, equal>);
  add_kernel(registry, "not_equal", dtype, compare<T, not_equal>);
  add_kernel(registry, "less", dtype, compare<T, less>);
  add_kernel(registry, "less_equal", dtype, compare<T, less_equal>);
}

template <class T>
void select(const SelectArgs& given) {
  const SelectArgs args = given;
  using Conditions = Vec<std::uint8_t, vector_bytes / sizeof(T)>;
  write_array(args.output, args.count, [&](std::int64_t i, std::ptrdiff_t n) JUNCO_INLINE_LAMBDA {
    const Vec<T> condition = resize<T>(load_some<Conditions>(args.condition, i, n));
    const auto a = load_some<Vec<T>>(args.a, i, n);
    const auto b = load_some<Vec<T>>(args.b, i, n);
    return b ^ ((a ^ b) & -condition);
  });
}

}  // namespace

void add_choose(Registry& registry) {
  add_comparisons<float>(registry, DType::f32);
  add_comparisons<double>(registry, DType::f64);
  add_comparisons<std::int32_t>(registry, DType::i32);
  add_comparisons<std::int64_t>(registry, DType::i64);
  add_comparisons<std::uint64_t>(registry, DType::u64);
  for_each_integer([&]<class T>(T, DType dtype) {
    if constexpr (!is_signed<T>) add_kernel(registry, "select", dtype, select<T>);
  });
}

}  // namespace junco::kernels::JUNCO_ISA
