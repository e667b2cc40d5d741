#pragma once

#include <string_view>

#include "compose/term.hpp"

// Arithmetic on short int64 lists, such as shapes.

namespace junco::compose {

/// `value`, which is int64 and cannot be computed unless every element of `condition` holds. That
/// is checked at once if it is known. `demand` is such as "the sizes must add up".
Term checked(const Term& value, const Term& condition, std::string_view demand);

/// The product of a list, as a list of one.
Term product_of(const Term& list);

/// The numbers from 0 to below `count`, along an axis that has `axes_after` axes of extent 1.
Term count_along(const Term& count, std::int64_t axes_after);

/// From 0 to below `count`.
Ints axes_below(int count);

inline Ints ints_of(const Shape& shape) { return {shape.begin(), shape.end()}; }

}  // namespace junco::compose
