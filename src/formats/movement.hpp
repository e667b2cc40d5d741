#pragma once

#include <string_view>
#include <vector>

#include "compose/movement.hpp"
#include "formats/term.hpp"

// Ways of moving elements that several formats have, and no facade. Lists are int64 terms.

namespace junco::formats {

using compose::move_axis;

/// An integer operand as a flat int64 list, which must have `length` entries.
Term list_of_length(const Term& operand, std::int64_t length, std::string_view role);

/// A slice's bounds, axes or strides, as a saturating int64 list. Throws BadInput unless the
/// operand is a short list of plain integers.
Term bounds_list(const Term& operand);

/// The first entries of a list, as many as `other` has.
Term as_long_as(const Term& list, const Term& other);

/// The entries at `positions`, which may count from the end. Where a position is out of range, or
/// is listed again later, the result is `fallback`'s entry.
Term entries_at(const Term& list, const Term& positions, const Term& fallback);

/// The extent along an axis that may be known only when running, as a list of one.
Term extent_along(const Term& x, const Term& axis);

/// Cuts x into `parts`, which have `sizes` along the axis.
Results split(const Term& x, const Term& axis, const Term& sizes, std::int64_t parts);

/// For each entry of the batch, reverses the first `lengths` elements along `axis`.
Term reverse_sequence(const Term& x, const Term& lengths, std::int64_t batch_axis,
                      std::int64_t axis);

/// `on` where the place along a new `axis`, of extent `depth`, is the index, and else `off`.
Term one_hot(const Term& indices, const Term& depth, std::int64_t axis, const Term& on,
             const Term& off);

/// Writes `update` into `base`. `places` has a term for each of the first axes, which says where
/// the update's elements go along it, and which broadcasts to those axes of the update.
Term write_at(const Term& base, const std::vector<Term>& places, const Term& update,
              OutOfRange out_of_range = OutOfRange::refuse);

}  // namespace junco::formats
