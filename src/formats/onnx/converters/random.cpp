#include <bit>

#include "formats/classes.hpp"
#include "formats/onnx/file/tensors.hpp"
#include "formats/onnx/scope.hpp"

namespace junco::formats::onnx {
namespace {

/// Nodes without a seed differ by their place in the file.
Term noise(const Operation& op, Scope& scope, Distribution distribution, const Term& shape) {
  const std::optional<float> given = op.real("seed");
  const std::int64_t seed =
      given ? std::bit_cast<std::uint32_t>(*given) : --scope.reading().random_nodes;
  return shape.then(Noise{distribution, seed}, {scope.frame().draw(given.has_value())});
}

Item as_asked(const Operation& op, const Term& x, DType fallback) {
  const std::optional<std::int64_t> dtype = op.integer("dtype");
  return {x.cast(dtype ? dtype_from(*dtype) : fallback)};
}

template <Distribution distribution>
Items random(const Operation& op, const Items&, Scope& scope) {
  const std::optional<Ints> extents = op.integers("shape");
  check(op.has(0) || extents, "attribute \"shape\" is required");
  const Term unit =
      noise(op, scope, distribution, op.has(0) ? op[0].shape() : Term::list(op, *extents));
  const bool is_normal = distribution == Distribution::normal;
  const float offset = op.real(is_normal ? "mean" : "low").value_or(0);
  const float scale =
      is_normal ? op.real("scale").value_or(1) : op.real("high").value_or(1) - offset;
  return {as_asked(op, unit.then(UnaryKind::linear, scale, offset),
                   op.has(0) ? op.type(0).dtype : DType::f32)};
}

Items bernoulli(const Operation& op, const Items&, Scope& scope) {
  const Term chance = op[0].cast(DType::f32);
  return {as_asked(op, noise(op, scope, Distribution::uniform, chance.shape()) < chance,
                   op.type(0).dtype)};
}

Items multinomial(const Operation& op, const Items&, Scope& scope) {
  const Term shape =
      concat({op[0].extent(0), Term::list(op, {op.integer("sample_size").value_or(1)})});
  return {as_asked(op, sample_classes(op[0], noise(op, scope, Distribution::uniform, shape)),
                   DType::i32)};
}

constexpr ScopedConverter random_table[] = {
    {{"RandomNormal", 1, nullptr, "dtype mean scale seed shape", 0}, random<Distribution::normal>},
    {{"RandomNormalLike", 1, nullptr, "dtype mean scale seed"}, random<Distribution::normal>},
    {{"RandomUniform", 1, nullptr, "dtype high low seed shape", 0}, random<Distribution::uniform>},
    {{"RandomUniformLike", 1, nullptr, "dtype high low seed"}, random<Distribution::uniform>},
    {{"Bernoulli", 15, nullptr, "dtype seed"}, bernoulli},
    {{"Multinomial", 7, nullptr, "dtype sample_size seed"}, multinomial},
};

}  // namespace

std::span<const ScopedConverter> random_converters() { return random_table; }

}  // namespace junco::formats::onnx
