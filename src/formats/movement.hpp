#pragma once

#include <string_view>
#include <vector>

#include "formats/term.hpp"

// Ways of moving elements that several formats have. Lists are int64 terms.

namespace junco::formats {

/// `value`, which is int64 and cannot be computed unless every element of `condition` holds. That
/// is checked when loading if it is known then. `demand` is such as "the sizes must add up".
Term checked(const Term& value, const Term& condition, std::string_view demand);

/// An integer operand as a flat int64 list, which must have `length` entries.
Term list_of_length(const Term& operand, std::int64_t length, std::string_view role);

/// The product of a list, as a list of one.
Term product_of(const Term& list);

/// Puts axis `from` at `to`, and keeps the others in order.
Term move_axis(const Term& x, std::int64_t from, std::int64_t to);

/// The numbers from 0 to below `count`, along an axis that has `axes_after` axes of extent 1.
Term count_along(const Term& count, std::int64_t axes_after);

/// The extent along an axis that may be known only when running, as a list of one.
Term extent_along(const Term& x, const Term& axis);

/// Cuts x into `parts`, which have `sizes` along the axis.
Results split(const Term& x, const Term& axis, const Term& sizes, std::int64_t parts);

/// Repeats x along each axis.
Term tile(const Term& x, const Term& repeats);

/// For each entry of the batch, reverses the first `lengths` elements along `axis`.
Term reverse_sequence(const Term& x, const Term& lengths, std::int64_t batch_axis,
                      std::int64_t axis);

/// `on` where the place along a new `axis`, of extent `depth`, is the index, and else `off`.
Term one_hot(const Term& indices, const Term& depth, std::int64_t axis, const Term& on,
             const Term& off);

/// Writes `update` into `base`. `places` has a term for each of the first axes, which says where
/// the update's elements go along it, and which broadcasts to those axes of the update.
Term write_at(const Term& base, const std::vector<Term>& places, const Term& update);

}  // namespace junco::formats
