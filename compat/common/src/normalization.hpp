#pragma once

#include "common/src/formula.hpp"

// The normalizations of both facades. Images are channels-last. They take any encoding, and give
// float32.

namespace junco::compat {

/// `(x - mean) / sqrt(variance + epsilon) * gamma + beta`, with a list for each channel. `gamma`
/// and `beta` may be left out.
Term batch_normalize(const Term& x, const Term& mean, const Term& variance, const Term& gamma,
                     const Term& beta, float epsilon);

/// Normalizes each channel of each image.
Term instance_normalize(const Term& x, float gamma, float beta, float epsilon);

/// `x / sqrt(max(sum of squares along axis, epsilon))`.
Term l2_normalize(const Term& x, std::int64_t axis, float epsilon);

/// `x / (k + alpha * sum of squares) ^ beta`. The sum reaches `radii` elements to each side along
/// the height, the width and the channels.
Term local_response_normalize(const Term& x, const Ints& radii, float alpha, float beta, float k);

/// The root of the average of squares.
Term l2_pool(const Term& x, Pool pool);

}  // namespace junco::compat
