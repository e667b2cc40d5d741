#include "cases/attention.hpp"

#include <cmath>
#include <limits>

#include "cases/choices.hpp"

namespace junco::test {
namespace {

using ir::ValueId;

const Transpose swap_heads{{0, 2, 1, 3}};

/// Spells attention in one of the many ways that exporters do.
class Speller {
 public:
  Speller(Flaw flaw, Random& random, Size size) : flaw_(flaw), random_(random) {
    const bool is_small = size == Size::small;
    batch_ = pick(random, 1, 2);
    groups_ = pick(random, 1, 3);
    heads_ = groups_ * pick(random, {1, 1, 2});
    rows_ = is_small ? pick(random, {1, 2, 3, 7, 9, 10, 25, 34}) : pick(random, 40, 100);
    keys_ = is_small ? pick_channels(random) + (flaw == Flaw::none ? 0 : 1) : pick(random, 60, 140);
    depth_ = pick_channels(random);
    width_ = one_in(random, 2) ? depth_ : pick_channels(random);
    stacks_heads_ = heads_ > groups_ && one_in(random, 2);
    test_.tolerance = 4 * sum_tolerance(depth_ + keys_);
  }

  Case spell() && {
    ValueId scores = masked(maybe_scaled(product()));
    if (flaw_ == Flaw::scores_are_output) test_.output(scores);
    if (flaw_ == Flaw::negative_scale_after_mask) scores = add(Multiply{}, {scores, number(-2)});
    const Softmax softmax{.axis = flaw_ == Flaw::softmax_over_queries ? 2 : -1,
                          .beta = pick(random_, {1.F, 0.5F}),
                          .log = flaw_ == Flaw::log_softmax};
    ValueId weights = add(softmax, {scores});
    if (flaw_ == Flaw::weights_are_output) test_.output(weights);
    if (one_in(random_, 3)) {
      const ValueId is_nan = add(Compare{Comparison::not_equal}, {weights, weights});
      weights = add(Select{}, {is_nan, number(0), weights});
    }
    const ValueId values = flaw_ == Flaw::constant_values
                               ? test_.constant(pick_tensor(random_, {}, {keys_, width_}))
                               : maybe_scaled(shared_heads(width_));
    ValueId y = unstacked(add(MatMul{}, {stacked(weights), values}));
    if (one_in(random_, 5)) test_.output(y);
    if (!one_in(random_, 4))
      y = add(one_in(random_, 4) ? Transpose{{0, 3, 1, 2}} : swap_heads, {y});
    test_.output(add(Reshape{{batch_, -1}}, {y}));
    return std::move(test_);
  }

 private:
  ValueId add(const Op& op, List<ValueId> operands) { return test_.add(op, operands); }
  ValueId input(const Shape& shape) { return test_.input(pick_tensor(random_, {}, shape)); }
  ValueId number(float value) { return test_.constant(Tensor::of<float>({}, {value})); }

  ValueId maybe_scaled(ValueId x) {
    switch (pick(random_, 0, 5)) {
      case 0: return add(Multiply{}, {number(-0.4F), x});
      case 1: return add(Binary{BinaryKind::divide}, {x, number(3)});
      case 2: return add(Unary{UnaryKind::linear, 0.7F}, {x});
      default: return x;
    }
  }

  /// [batch, heads, length, size], from one of several layouts.
  ValueId heads(std::int64_t count, std::int64_t length, std::int64_t size) {
    switch (pick(random_, 0, 4)) {
      case 0: return input({batch_, count, length, size});
      case 1: {
        const ValueId all =
            add(Transpose{{2, 0, 3, 1, 4}}, {input({batch_, length, 3, count, size})});
        if (one_in(random_, 2)) test_.output(all);
        return add(Gather{},
                   {all, test_.constant(Tensor::of<std::int64_t>({}, {std::int64_t{1}}))});
      }
      case 2: {
        const ValueId wide = input({batch_, length, count * size + 5});
        const ValueId part = add(Slice{{2}, {2 + count * size}, {1}, {2}}, {wide});
        return add(swap_heads, {add(Reshape{{batch_, length, count, size}}, {part})});
      }
      case 3:
        return add(Transpose{{0, 1, 3, 2}},
                   {add(Unary{UnaryKind::tanh}, {input({batch_, count, size, length})})});
      default: return add(swap_heads, {maybe_scaled(input({batch_, length, count, size}))});
    }
  }

  /// Keys or values.
  ValueId shared_heads(std::int64_t size) {
    if (groups_ == 1 && one_in(random_, 2)) return input({keys_, size});
    const ValueId x = heads(groups_, keys_, size);
    if (stacks_heads_ || groups_ == heads_) return x;
    const Broadcast repeat{{batch_, groups_, heads_ / groups_, keys_, size}};
    return add(Reshape{{batch_, heads_, keys_, size}}, {add(repeat, {add(Unsqueeze{{2}}, {x})})});
  }

  ValueId stacked(ValueId x) {
    return stacks_heads_ ? add(Reshape{{batch_, groups_, heads_ / groups_ * rows_, -1}}, {x}) : x;
  }
  ValueId unstacked(ValueId x) {
    return stacks_heads_ ? add(Reshape{{batch_, heads_, rows_, -1}}, {x}) : x;
  }

  ValueId product() {
    const ValueId own = one_in(random_, 2)
                            ? input({batch_, heads_, rows_, depth_})
                            : add(swap_heads, {input({batch_, rows_, heads_, depth_})});
    const ValueId query = stacked(maybe_scaled(own));
    const ValueId key = shared_heads(depth_);
    if (one_in(random_, 2)) return unstacked(add(MatMul{.transpose_b = true}, {query, key}));
    const Transpose turn{test_.graph.type(key).shape.rank() == 2 ? Ints{1, 0} : Ints{0, 1, 3, 2}};
    return unstacked(add(MatMul{}, {query, maybe_scaled(add(turn, {key}))}));
  }

  ValueId masked(ValueId scores) {
    if (flaw_ == Flaw::mask_repeats_along_keys) return add(Binary{}, {scores, input({rows_, 1})});
    if (flaw_ == Flaw::negative_scale_after_mask) return add(Binary{}, {scores, input({keys_})});
    const float fill = pick(random_, {-std::numeric_limits<float>::infinity(), -3e38F, -1.F});
    for (std::int64_t left = pick(random_, 0, 3); left > 0; --left) {
      const Shape shape = pick<Shape>(
          random_,
          {{keys_}, {rows_, keys_}, {batch_, 1, 1, keys_}, {batch_, heads_, rows_, keys_}});
      if (flaw_ != Flaw::none || one_in(random_, 2)) {
        const Tensor mask = pick_tensor(random_, {}, shape);
        if (flaw_ == Flaw::none) mask.mutable_values<float>()[0] = fill;
        const ValueId bias = one_in(random_, 2) ? test_.input(mask) : test_.constant(mask);
        scores = one_in(random_, 2) ? add(Binary{}, {scores, bias}) : add(Binary{}, {bias, scores});
        // Two huge terms would overflow in float32 alone.
        if (fill < -1 && std::isfinite(fill)) break;
        continue;
      }
      const ValueId flags = test_.input(pick_tensor(random_, {DType::boolean}, shape));
      scores = one_in(random_, 2) ? add(Select{}, {flags, scores, number(fill)})
                                  : add(Select{}, {flags, number(fill), scores});
      if (fill < -1 && std::isfinite(fill)) break;
    }
    return one_in(random_, 4) ? add(Multiply{}, {scores, number(0.5F)}) : scores;
  }

  Flaw flaw_;
  Random& random_;
  Case test_;
  std::int64_t batch_;
  std::int64_t groups_;
  std::int64_t heads_;
  std::int64_t rows_;
  std::int64_t keys_;
  std::int64_t depth_;
  std::int64_t width_;
  bool stacks_heads_;  ///< else the keys and values of a group are repeated
};

}  // namespace

Case attention_with(Flaw flaw, Random& random, Size size) {
  return Speller(flaw, random, size).spell();
}

Case attention_case(Random& random, Size size) { return attention_with(Flaw::none, random, size); }

}  // namespace junco::test
