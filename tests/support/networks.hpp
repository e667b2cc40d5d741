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

/// Takes (x [rows, 8]). A Loop reads row `i` of it in turn `i`, and writes its double into row `i`
/// of the result.
Graph doubling_rows();

/// Takes (x [1, length, 32], mask [1, length]) through so many layers of attention and a
/// perceptron.
Graph transformer(int layers);

testing::AssertionResult all_same(List<Tensor> actual, List<Tensor> expected);

}  // namespace junco::test
