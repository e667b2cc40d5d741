#include "cases/choices.hpp"

namespace junco::test {

Case scaled_resize_case(Random& random, Size size) {
  const Shape shape = pick_shape(random, size, 1, false);
  Resize resize{.interpolation = static_cast<Interpolation>(pick(random, 0, 2)),
                .coordinates = static_cast<Coordinates>(pick(random, 0, 5)),
                .nearest = static_cast<Nearest>(pick(random, 0, 3)),
                .antialias = one_in(random, 3),
                .exclude_outside = one_in(random, 2)};
  std::vector<float> scales;
  for (int axis = shape.rank(); axis-- > 0;) {
    resize.axes.push_back(axis);
    scales.push_back(one_in(random, 2) ? 1 : pick_real(random, shape[axis] > 2 ? 0.4F : 1, 1.8F));
  }
  const bool is_nearest = resize.interpolation == Interpolation::nearest;
  const Tensor x =
      pick_tensor(random, is_nearest ? pick_floats_or_bytes(random) : Encoding{}, shape);
  Case test{.tolerance = 1e-6};
  const Tensor factors = Tensor::of<float>({shape.rank()}, scales);
  test.output(test.add(resize, {test.input(x), ir::no_value, test.constant(factors)}));
  return test;
}

Case grid_sample_case(Random& random, Size size) {
  const GridSample sample{static_cast<Interpolation>(pick(random, 0, 2)),
                          pick(random, {Border::constant, Border::edge, Border::reflect}),
                          one_in(random, 2)};
  const std::int64_t axes = pick(random, 1, 3);
  Shape image = {pick(random, 1, 2)};
  for (std::int64_t axis = 0; axis < axes; ++axis) image.push_back(pick(random, 1, 6));
  image.push_back(pick(random, 1, 9));
  const Shape grid = {image[0], size == Size::large ? 1500 : pick(random, 1, 9), 3, axes};
  return case_of(sample, {pick_tensor(random, {}, image), pick_wild_tensor(random, {}, grid, 3)},
                 1e-5);
}

}  // namespace junco::test
