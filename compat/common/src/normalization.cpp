#include "common/src/normalization.hpp"

#include <limits>

namespace junco::compat {

Expr batch_normalize(const Expr& x, const Expr& mean, const Expr& variance, const Expr& gamma,
                     const Expr& beta, float epsilon) {
  for (const Expr& list : {mean, variance, gamma, beta}) {
    if (!list) continue;
    require(list.shape() == Shape{x.extent(-1)}, "the input has {} channels, but a parameter is {}",
            x.extent(-1), to_string(list.shape()));
  }
  // In this form, a convolution before it absorbs both steps.
  Expr scale = (variance.real() + epsilon).then(UnaryKind::rsqrt);
  if (gamma) scale = scale * gamma.real();
  const Expr shift = mean.real() * scale;
  return x.real() * scale + (beta ? beta.real() - shift : shift.then(UnaryKind::negate));
}

Expr instance_normalize(const Expr& x, float gamma, float beta, float epsilon) {
  require(x.rank() == 4, "the input must have 4 dimensions, and has {}", x.rank());
  const Expr planes = x.real().transpose({0, 3, 1, 2});
  return planes.then(Normalize{2, epsilon}, {planes.like(gamma), planes.like(beta)})
      .transpose({0, 2, 3, 1});
}

Expr l2_normalize(const Expr& x, std::int64_t axis, float epsilon) {
  const Expr real = x.real();
  const Expr sum = real.then(UnaryKind::square).reduce(ReduceKind::sum, {axis}, true);
  const Expr bounded = sum.then(UnaryKind::clamp, epsilon, std::numeric_limits<float>::infinity());
  return real / bounded.then(UnaryKind::sqrt);
}

Expr local_response_normalize(const Expr& x, const Ints& radii, float alpha, float beta, float k) {
  require(x.rank() == 4, "the input must have 4 dimensions, and has {}", x.rank());
  Pool average = {.kind = PoolKind::average, .pads_before = radii, .pads_after = radii};
  average.count_padding = true;
  float count = 1;
  for (const std::int64_t radius : radii) {
    average.window.push_back(2 * radius + 1);
    count *= static_cast<float>(average.window.back());
  }
  const Expr real = x.real();
  const Expr volume = real.then(UnaryKind::square).then(Unsqueeze{{4}});
  const Expr base =
      volume.then(average).then(Squeeze{{4}}).then(UnaryKind::linear, alpha * count, k);
  return real * base.with(BinaryKind::power, base.like(-beta));
}

Expr l2_pool(const Expr& x, Pool pool) {
  pool.kind = PoolKind::average;
  pool.output.reset();
  return x.real().then(UnaryKind::square).then(pool).then(UnaryKind::sqrt);
}

}  // namespace junco::compat
