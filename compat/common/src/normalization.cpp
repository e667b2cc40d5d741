#include "common/src/normalization.hpp"

#include <limits>

namespace junco::compat {

Term batch_normalize(const Term& x, const Term& mean, const Term& variance, const Term& gamma,
                     const Term& beta, float epsilon) {
  for (const Term& list : {mean, variance, gamma, beta}) {
    if (!list) continue;
    require(list.known_shape() == Shape{x.known_extent(-1)},
            "the input has {} channels, but a parameter is {}", x.known_extent(-1),
            to_string(list.known_shape()));
  }
  // In this form, a convolution before it absorbs both steps.
  Term scale = (variance.real() + epsilon).then(UnaryKind::rsqrt);
  if (gamma) scale = scale * gamma.real();
  const Term shift = mean.real() * scale;
  return x.real() * scale + (beta ? beta.real() - shift : shift.then(UnaryKind::negate));
}

Term instance_normalize(const Term& x, float gamma, float beta, float epsilon) {
  require(x.rank() == 4, "the input must have 4 dimensions, and has {}", x.rank());
  const Term planes = x.real().transpose({0, 3, 1, 2});
  return planes.then(Normalize{2, epsilon}, {planes.like(gamma), planes.like(beta)})
      .transpose({0, 2, 3, 1});
}

Term l2_normalize(const Term& x, std::int64_t axis, float epsilon) {
  const Term real = x.real();
  const Term sum = real.then(UnaryKind::square).reduce(ReduceKind::sum, {axis}, true);
  const Term bounded = sum.then(UnaryKind::clamp, epsilon, std::numeric_limits<float>::infinity());
  return real / bounded.then(UnaryKind::sqrt);
}

Term local_response_normalize(const Term& x, const Ints& radii, float alpha, float beta, float k) {
  require(x.rank() == 4, "the input must have 4 dimensions, and has {}", x.rank());
  Pool average = {.kind = PoolKind::average, .pads_before = radii, .pads_after = radii};
  average.count_padding = true;
  float count = 1;
  for (const std::int64_t radius : radii) {
    average.window.push_back(2 * radius + 1);
    count *= static_cast<float>(average.window.back());
  }
  const Term real = x.real();
  const Term volume = real.then(UnaryKind::square).unsqueeze({4});
  const Term base = volume.then(average).squeeze({4}).then(UnaryKind::linear, alpha * count, k);
  return real * base.with(BinaryKind::power, base.like(-beta));
}

Term l2_pool(const Term& x, Pool pool) {
  pool.kind = PoolKind::average;
  pool.output.reset();
  return x.real().then(UnaryKind::square).then(pool).then(UnaryKind::sqrt);
}

}  // namespace junco::compat
