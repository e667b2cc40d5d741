#include "cases/choices.hpp"

namespace junco::test {

Case planes_case(Random& random, Size size) {
  const std::int64_t pixels =
      size == Size::large ? pick(random, 30000, 40000) : pick(random, 1, 70);
  Shape shape = {pick(random, 1, 2), pick(random, 2, 4), pixels};
  if (one_in(random, 2)) std::swap(shape[1], shape[2]);
  return case_of(Transpose{{0, 2, 1}}, {pick_tensor(random, {}, shape)});
}

Case max_pool_case(Random& random, Size size) {
  const std::int64_t side = size == Size::large ? 60 : 9;
  const std::int64_t stride = pick(random, 1, 2);
  const Pool pool{.kind = PoolKind::max,
                  .window = {pick(random, 1, 7), pick(random, 1, 7)},
                  .strides = {stride, stride},
                  .padding = Padding::same,
                  .activation = pick_activation(random)};
  const Shape shape = {pick(random, 1, 2), pick(random, side / 2, side),
                       pick(random, side / 2, side),
                       pick_channels(random) * pick(random, {1, 1, 3})};
  return case_of(pool, {pick_wild_tensor(random, pick_floats_or_bytes(random), shape, 1)}, 1e-6);
}

Case constant_indices_case(Random& random, Size size) {
  // Runs of consecutive indices, which may overlap, and which mostly start on whole blocks.
  const std::int64_t block = size == Size::large ? 2000 : pick(random, {1, 2, 3, 8, 70});
  const std::int64_t blocks = size == Size::large ? 40 : pick(random, 2, 9);
  const std::int64_t runs = pick(random, 1, blocks);
  const Tensor indices({DType::i64, {runs * block, 1}});
  for (std::int64_t run = 0; run < runs; ++run) {
    const std::int64_t first = pick(random, 0, blocks - 2) * block + (one_in(random, 9) ? 1 : 0);
    for (std::int64_t i = 0; i < block; ++i) {
      indices.mutable_values<std::int64_t>()[run * block + i] = first + i;
    }
  }
  const std::int64_t width = pick(random, 1, 3);
  const Encoding encoding = pick_floats_or_bytes(random);
  Case test;
  const ir::ValueId base = test.input(pick_tensor(random, encoding, {blocks * block, width}));
  const ir::ValueId updates = test.input(pick_tensor(random, encoding, {runs * block, width}));
  const ScatterNd scatter{.combine = pick(random, {Combine::update, Combine::add})};
  test.output(test.add(scatter, {base, test.constant(indices), updates}));
  test.output(test.add(GatherNd{}, {base, test.constant(indices)}));
  return test;
}

}  // namespace junco::test
