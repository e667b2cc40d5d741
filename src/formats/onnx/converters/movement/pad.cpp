#include <algorithm>

#include "formats/movement.hpp"
#include "formats/onnx/converters/movement/movement.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"

namespace junco::formats::onnx {
namespace {

Border border_of(const Operation& op) {
  const std::string_view mode = op.text("mode").value_or("constant");
  if (mode == "constant") return Border::constant;
  if (mode == "reflect") return Border::reflect;
  if (mode == "edge") return Border::edge;
  if (mode == "wrap") return Border::wrap;
  fail<Unsupported>("mode \"{}\" is not supported", mode);
}

/// Spreads `ends`, whose two rows have an entry for each of `axes`, over all the axes of x.
Term on_all_axes(const Term& x, const Term& ends, const Term& axes) {
  if (const std::optional<Ints> known = axes.known(); known && x.type().shape.has_rank()) {
    ops::resolve_distinct_axes(*known, x.rank());
  }
  const Term shape = concat({x.shape().shape(), Term::list(x.emitter(), {2})});
  const ScatterNd spread{.onto_zeros = true, .negative_from_end = true};
  return shape.then(spread, {axes.reshape({-1, 1}), ends.transpose({})}).transpose({});
}

/// Removes the elements that the negative entries of `ends` count.
Term crop(const Term& x, const Term& ends) {
  const std::optional<Ints> known = ends.known();
  if (known && std::ranges::none_of(*known, [](std::int64_t pad) { return pad < 0; })) return x;
  const Term cuts = ends.with(BinaryKind::minimum, ends.like(0));
  const Term before = cuts.slice(0, 0, 1).squeeze({0});
  const Term after = cuts.slice(0, 1).squeeze({0});
  const Term end = (after < 0).select(after, Term::list(x.emitter(), {INT64_MAX}));
  Term begin = 0 - before;
  // Known cuts are not held to open extents, since that would hide every extent of the result.
  if (!known || x.type().shape.is_static()) {
    const Term left = x.shape() + before;
    begin = checked(begin, (left >= 0) & (left + after >= 0), "negative pads must fit the input");
  }
  return x.then(Slice{}, {begin, end});
}

/// `ends` has a row of the pads before each axis, and one of those after. They may be negative.
Term pad_or_crop(const Term& x, const Term& ends, Border border, ir::ValueId value) {
  const Term pads = ends.with(BinaryKind::maximum, ends.like(0)).transpose({});
  if (border == Border::constant) return crop(x.then(Pad{}, {pads, value}), ends);
  return crop(x, ends).then(Pad{.border = border}, {pads});
}

}  // namespace

Results pad(const Operation& op) {
  ops::check_numbers("pads", op.type(1).encoding(), {ops::Numbers::integers});
  Term ends = op[1].cast(DType::i64).reshape({2, -1});
  if (op.has(3)) ends = on_all_axes(op[0], ends, op[3]);
  const bool has_value = op.has(2) && op.type(2).shape.elements() != 0;
  return {pad_or_crop(op[0], ends, border_of(op), has_value ? op.input(2) : ir::no_value)};
}

Results pad_by_attributes(const Operation& op) {
  const std::optional<Ints> pads = op.integers("pads");
  check(pads.has_value(), "attribute \"pads\" is required");
  return {pad_or_crop(op[0], Term::list(op, *pads).reshape({2, -1}), border_of(op),
                      op[0].like(op.real("value").value_or(0)))};
}

Results center_crop_pad(const Operation& op) {
  const Term x = op[0];
  const std::optional<Ints> listed = op.integers("axes");
  const std::int64_t count = listed ? std::ssize(*listed) : x.rank();
  const Term axes = listed ? Term::list(op, *listed) : count_to(Term::list(op, {count}));
  const Term growth = list_of_length(op[1], count, "the shape") -
                      x.shape().then(Gather{.negative_from_end = true}, {axes});
  const Term before = growth / 2;
  const Term ends = concat({before, growth - before}).reshape({2, count});
  return {pad_or_crop(x, on_all_axes(x, ends, axes), Border::constant, ir::no_value)};
}

}  // namespace junco::formats::onnx
