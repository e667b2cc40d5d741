#pragma once

#include "common/src/formula.hpp"

// The normalizations of both facades. Images are channels-last. They take any encoding, and give
// float32.

namespace junco::compat {

/// `(x - mean) / sqrt(variance + epsilon) * gamma + beta`, with a list for each channel. `gamma`
/// and `beta` may be left out.
Expr batch_normalize(const Expr& x, const Expr& mean, const Expr& variance, const Expr& gamma,
                     const Expr& beta, float epsilon);

/// Normalizes each channel of each image.
Expr instance_normalize(const Expr& x, float gamma, float beta, float epsilon);

/// `x / sqrt(max(sum of squares along axis, epsilon))`.
Expr l2_normalize(const Expr& x, std::int64_t axis, float epsilon);

/// `x / (k + alpha * sum of squares) ^ beta`. The sum reaches `radii` elements to each side along
/// the height, the width and the channels.
Expr local_response_normalize(const Expr& x, const Ints& radii, float alpha, float beta, float k);

/// The root of the average of squares.
Expr l2_pool(const Expr& x, Pool pool);

}  // namespace junco::compat
