#include "formats/int_list.hpp"

#include <numeric>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "formats/common.hpp"

namespace junco::formats {
namespace {

/// A subscript's: an item for each axis of the input and of the result, and an ellipsis.
constexpr std::int64_t longest = 2 * Shape::max_rank + 1;

}  // namespace

IntList::IntList(const Emitter& emitter, ir::ValueId value) : emitter_(&emitter), id_(value) {
  const TensorType type = emitter.graph.type(value);
  const bool is_list =
      !type.shape.has_rank() || (type.shape.rank() == 1 && type.shape[0] <= longest);
  check(is_list && is_integer(type.dtype) && !type.quantization,
        "expected a list of at most {} integers, but found {}", longest, type);
  if (type.dtype != DType::i64) id_ = emitter.compute(Cast{DType::i64}, {value});
}

IntList::IntList(const Emitter& emitter, const Ints& values)
    : IntList(emitter, emitter.graph.add_constant(list_of(values))) {}

IntList IntList::shape_of(const Emitter& emitter, ir::ValueId value) {
  return {emitter, emitter.compute(ShapeOf{}, {value})};
}

IntList IntList::operator+(const IntList& other) const { return combine(BinaryKind::add, other); }

IntList IntList::operator-(const IntList& other) const {
  return combine(BinaryKind::subtract, other);
}

IntList IntList::operator*(const IntList& other) const {
  return apply(Multiply{.overflow = Overflow::saturate}, {id_, other.id_});
}

IntList IntList::operator+(std::int64_t number) const { return *this + single(number); }

IntList IntList::operator-() const { return single(0) - *this; }

IntList IntList::min(const IntList& other) const { return combine(BinaryKind::minimum, other); }

IntList IntList::max(const IntList& other) const { return combine(BinaryKind::maximum, other); }

IntList IntList::is_negative() const { return (-*this).max(single(0)).min(single(1)); }

IntList IntList::as_long_as(const IntList& other) const {
  return apply(Slice{.begin = {0}}, {id_, ir::no_value, shape_of(*emitter_, other.id_).id_});
}

// Finds the place in `positions` at which each entry is wanted, and scatters the entries there.
IntList IntList::at(const IntList& positions, const IntList& fallback) const {
  Ints counting(longest);
  std::iota(counting.begin(), counting.end(), 0);
  const IntList places = IntList(*emitter_, counting).as_long_as(positions);
  const IntList nowhere = min(single(-1));
  const IntList wanted_at =
      apply(ScatterElements{.out_of_range = OutOfRange::skip, .negative_from_end = true},
            {nowhere.id_, positions.id_, places.id_});
  return apply(ScatterElements{.out_of_range = OutOfRange::skip},
               {fallback.id_, wanted_at.id_, id_});
}

IntList IntList::apply(const Op& op, List<ir::ValueId> operands) const {
  return {*emitter_, emitter_->compute(op, operands)};
}

IntList IntList::combine(BinaryKind kind, const IntList& other) const {
  return apply(Binary{kind, Overflow::saturate}, {id_, other.id_});
}

IntList IntList::single(std::int64_t number) const { return {*emitter_, Ints{number}}; }

}  // namespace junco::formats
