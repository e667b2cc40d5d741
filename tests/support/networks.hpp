#pragma once

#include "support/tensors.hpp"

namespace junco::test {

/// Takes an image of 16 channels. At 48 by 48, its steps are worth several threads.
Graph network(const Encoding& encoding, const Shape& input);

/// A batch of any size, of images of any size, for `network`.
inline const Shape any_images = {Shape::unknown, Shape::unknown, Shape::unknown, 16};

/// Takes (turns, x [2]), and gives the sum of `turns * x` over all its runs. A Loop does the
/// adding.
Graph looping_total();

testing::AssertionResult all_same(List<Tensor> actual, List<Tensor> expected);

}  // namespace junco::test
