#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "cases/choices.hpp"

namespace junco::test {
namespace {

/// Grows a random group of elementwise nodes, all of which round as the reference does.
class Grower {
 public:
  Grower(Random& random, Case& test, ir::ValueId first)
      : random_(random), test_(test), values_{first} {}

  /// With `is_continuous`, a small error in the first value stays small.
  ir::ValueId grow(std::int64_t nodes, bool is_continuous) {
    for (; nodes > 0; --nodes) {
      const ir::ValueId x = values_.back();
      if (one_in(random_, 10) && type(x).shape.rank() < 6) {
        values_.push_back(test_.add(Unsqueeze{{0}}, {x}));
      } else if (type(x).quantization) {
        values_.push_back(from_bytes(x));
      } else {
        values_.push_back(is_continuous || !one_in(random_, 3) ? from_floats(x) : jump(x));
      }
    }
    return values_.back();
  }

  /// Now and then, a value within the group is needed outside it too.
  void leak() {
    if (one_in(random_, 5)) test_.output(any_value());
  }

 private:
  TensorType type(ir::ValueId id) const { return test_.graph.type(id); }
  ir::ValueId any_value() { return values_[pick(random_, 0, std::ssize(values_) - 1)]; }

  /// An earlier value, or a new one that broadcasts to `x`.
  ir::ValueId partner(ir::ValueId x) {
    const TensorType like = type(x);
    const ir::ValueId earlier = any_value();
    if (one_in(random_, 3) && !type(earlier).quantization == !like.quantization) return earlier;
    Shape shape = like.shape;
    const std::int64_t form = pick(random_, 0, 6);
    for (int axis = 0; axis < shape.rank(); ++axis) {
      const bool is_last = axis == shape.rank() - 1;
      if (form < 2 || (form < 4 && !is_last) || (form == 4 && one_in(random_, 2))) shape[axis] = 1;
    }
    const Tensor tensor =
        pick_tensor(random_, like.quantization ? pick_bytes(random_) : Encoding{}, shape);
    return one_in(random_, 3) ? test_.input(tensor) : test_.constant(tensor);
  }

  ir::ValueId combine(const Op& op, ir::ValueId x) {
    const ir::ValueId other = partner(x);
    return one_in(random_, 2) ? test_.add(op, {x, other}) : test_.add(op, {other, x});
  }

  BinaryKind pick_kind() {
    using enum BinaryKind;
    return pick(random_, {add, add, subtract, minimum, maximum, prelu});
  }

  ir::ValueId from_floats(ir::ValueId x) {
    const auto activation = pick<Activation>(random_, {{}, Activation::relu(), {UnaryKind::abs}});
    switch (pick(random_, 0, 3)) {
      case 0: return test_.add(Unary{pick(random_, {UnaryKind::abs, UnaryKind::negate})}, {x});
      case 1: return combine(Multiply{.activation = activation}, x);
      default: return combine(Binary{.kind = pick_kind(), .activation = activation}, x);
    }
  }

  ir::ValueId jump(ir::ValueId x) {
    switch (pick(random_, 0, 2)) {
      case 0: return test_.add(Quantize{pick_bytes(random_)}, {x});
      case 1: return test_.add(Select{}, {combine(Compare{Comparison::less}, x), x, partner(x)});
      default:
        const DType between = pick(random_, {DType::i32, DType::f16, DType::f64, DType::boolean});
        return test_.add(Cast{DType::f32}, {test_.add(Cast{between}, {x})});
    }
  }

  ir::ValueId from_bytes(ir::ValueId x) {
    const Encoding result = one_in(random_, 4) ? type(x).encoding() : pick_bytes(random_);
    const Activation activation = pick_activation(random_);
    switch (pick(random_, 0, 7)) {
      case 0: return test_.add(Dequantize{}, {x});
      case 1: return test_.add(Quantize{result}, {x});
      case 2:
      case 3:
        return test_.add(Unary{activation.kind, activation.alpha, activation.beta, result}, {x});
      case 4: return combine(Multiply{.activation = activation, .output = result}, x);
      default:
        return combine(Binary{.kind = pick_kind(), .activation = activation, .output = result}, x);
    }
  }

  Random& random_;
  Case& test_;
  std::vector<ir::ValueId> values_;
};

}  // namespace

Case chain_case(Random& random, Size size) {
  Case test;
  const Shape shape = pick_shape(random, one_in(random, 20) ? Size::large : size, 0, false);
  Grower grower(random, test, test.input(pick_tensor(random, pick_floats_or_bytes(random), shape)));
  test.output(grower.grow(pick(random, {2, 3, 5, 8, 24}), false));
  grower.leak();
  return test;
}

Case post_ops_case(Random& random, Size size) {
  const bool is_large = size == Size::large;
  const bool is_wide = one_in(random, 8);
  const std::int64_t channels = is_wide ? pick(random, 500, 2500) : pick_channels(random);
  const std::int64_t side = pick(random, 1, 5) + (is_large && !is_wide ? 40 : 0);
  const bool gives_sums = one_in(random, 4);
  const bool is_depthwise = !gives_sums && one_in(random, 3);
  const std::int64_t depth = is_depthwise ? channels : pick(random, 1, 9);
  const Encoding x = gives_sums ? Encoding{DType::u8} : pick_floats_or_bytes(random);
  const Encoding w = x.quantization ? Encoding{DType::i8, {0.01F, 0}}
                                    : Encoding{gives_sums ? DType::i8 : DType::f32};
  const bool is_float = x.dtype == DType::f32;

  Case test{.tolerance = is_float ? 1e-4 : 0};
  Conv conv{.padding = Padding::same, .groups = is_depthwise ? channels : 1};
  if (!gives_sums) conv.activation = pick_activation(random);
  if (is_float && conv.activation.kind == UnaryKind::sqrt) conv.activation = {};
  if (x.quantization) conv.output = pick_bytes(random, 0.1F);
  const Shape filter = is_depthwise ? Shape{channels, 3, 3, 1} : Shape{channels, 1, 1, depth};
  ir::ValueId product =
      test.add(conv, {test.input(pick_tensor(random, x, {pick(random, 1, 2), side, side, depth})),
                      test.constant(pick_tensor(random, w, filter))});
  if (gives_sums) {
    product = test.add(Multiply{}, {test.add(Cast{DType::f32}, {product}),
                                    test.input(Tensor::of<float>({}, {1e-4F}))});
  }
  Grower grower(random, test, product);
  const ir::ValueId result = grower.grow(pick(random, 1, 4), is_float);
  const TensorType type = test.graph.type(result);
  // In a Concat of channels, the product's rows lie apart.
  test.output(one_in(random, 4)
                  ? test.add(Concat{-1}, {test.input(random_tensor(random, type)), result})
                  : result);
  grower.leak();
  return test;
}

Case near_tie_case(Random& random, Size size) {
  const Encoding to = pick_bytes(random);
  const Tensor x = pick_tensor(random, {}, {size == Size::small ? 4000 : 100000});
  const std::span<float> values = x.mutable_values<float>();
  // Far apart, so that no exact tie sends its neighbours down the careful path.
  for (std::size_t i = 0; i < values.size(); i += 67) {
    values[i] = (static_cast<float>(pick(random, -256, 255)) + 0.5F) * to.quantization.scale();
    for (std::int64_t n = pick(random, 0, 3); n > 0; --n) {
      values[i] = std::nextafter(values[i], one_in(random, 2) ? 1e9F : -1e9F);
    }
  }
  return case_of(Quantize{to}, {x});
}

Case sliced_concat_case(Random& random, Size size) {
  const Shape shape = pick_shape(random, size, 1, false);
  const int axis = static_cast<int>(pick(random, 0, shape.rank() - 1));
  const Encoding encoding = pick_floats_or_bytes(random);
  Case test;
  std::vector<ir::ValueId> parts(pick(random, 2, 4));
  for (ir::ValueId& part : parts) {
    const int cut = one_in(random, 2) ? axis : static_cast<int>(pick(random, 0, shape.rank() - 1));
    const std::int64_t step = pick(random, {1, 1, 2});
    const std::int64_t first = pick(random, 0, 3);
    Shape whole = shape;
    whole[cut] = first + shape[cut] * step;
    part = test.input(pick_tensor(random, encoding, one_in(random, 4) ? shape : whole));
    if (test.graph.type(part).shape == shape) continue;
    part = test.add(Slice{{first}, {INT64_MAX}, {step}, {cut}}, {part});
    if (one_in(random, 8)) test.output(part);
  }
  const ir::ValueId joined = test.add(Concat{axis}, parts);
  Ints order(shape.rank());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  test.output(one_in(random, 2) ? joined : test.add(Transpose{order}, {joined}));
  return test;
}

Case extremes_case(Random& random, Size size) {
  Case test;
  const Shape shape = pick_shape(random, size, 1, false);
  const Tensor values = pick_wild_tensor(random, {}, shape, 5);
  const float shift = pick(random, {0.F, 6.F, -6.F});
  for (float& value : values.mutable_values<float>()) value += shift;
  const ir::ValueId x = test.input(values);
  const ir::ValueId list = one_in(random, 4) ? x : test.add(Reshape{{-1}}, {x});
  const auto reduce = [&](ReduceKind kind) { return test.add(Reduce{kind, {0}}, {list}); };
  const bool is_min_first = one_in(random, 2);
  test.output(
      test.add(Unary{UnaryKind::abs}, {reduce(is_min_first ? ReduceKind::min : ReduceKind::max)}));
  test.output(reduce(is_min_first ? ReduceKind::max : ReduceKind::min));
  test.output(test.add(Unary{UnaryKind::negate}, {x}));
  return test;
}

}  // namespace junco::test
