#include "formats/einsum.hpp"

#include <algorithm>

#include "core/check.hpp"

namespace junco::formats {
namespace {

bool has(const Ints& labels, std::int64_t label) { return std::ranges::count(labels, label) > 0; }

Ints those_in(Ints labels, const Ints& others) {
  std::erase_if(labels, [&](std::int64_t label) { return !has(others, label); });
  return labels;
}

Ints those_not_in(Ints labels, const Ints& others) {
  std::erase_if(labels, [&](std::int64_t label) { return has(others, label); });
  return labels;
}

Ints joined(std::initializer_list<Ints> lists) {
  Ints all;
  for (const Ints& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

/// The axes that have each label, in the order of `labels`.
Ints axes_of(const Labelled& x, const Ints& labels) {
  Ints axes;
  for (const std::int64_t label : labels) {
    for (std::int64_t axis = 0; axis < std::ssize(x.labels); ++axis) {
      if (x.labels[axis] == label && !has(axes, axis)) axes.push_back(axis);
    }
  }
  return axes;
}

Term arranged(const Labelled& x, const Ints& labels) {
  const Ints order = axes_of(x, labels);
  return std::ranges::is_sorted(order) ? x.value : x.value.transpose(order);
}

Term extent_of(const Labelled& x, std::int64_t label) {
  return x.value.extent(axes_of(x, {label})[0]);
}

Term elements_of(const Labelled& x, const Ints& labels) {
  Term product = Term::list(x.value.emitter(), {1});
  for (const std::int64_t label : labels) product = product * extent_of(x, label);
  return product;
}

Labelled without_repeats(Labelled x) {
  for (const std::int64_t label : Ints(x.labels)) {
    while (std::ranges::count(x.labels, label) > 1) {
      const Term side = extent_of(x, label);
      Ints labels = joined({those_not_in(x.labels, {label}), those_in(x.labels, {label})});
      const Term squares = arranged(x, labels);
      const Term flat = squares.reshape_to({squares.extents(0, -2), side * side});
      const Slice whole{.begin = {0}, .end = {INT64_MAX}, .axes = {-1}};
      labels.pop_back();
      x = {flat.then(whole, {ir::no_value, ir::no_value, side + 1}), labels};
    }
  }
  return x;
}

Labelled summed_to(const Labelled& x, const Ints& kept) {
  const Ints axes = axes_of(x, those_not_in(x.labels, kept));
  if (axes.empty()) return x;
  return {x.value.reduce(ReduceKind::sum, axes), those_in(x.labels, kept)};
}

/// Repeats those axes of `labels` that may be 1 where the other's are not.
Labelled matched(const Labelled& x, const Labelled& other, const Ints& labels) {
  std::vector<Term> extents;
  bool may_grow = false;
  for (std::size_t axis = 0; axis < x.labels.size(); ++axis) {
    const std::int64_t label = x.labels[axis];
    const bool is_listed = has(labels, label);
    extents.push_back(is_listed ? extent_of(other, label) : Term::list(x.value.emitter(), {1}));
    may_grow = may_grow || (extents.back().known() != Ints{1} &&
                            extent_of(x, label).known().value_or(Ints{1}) == Ints{1});
  }
  return may_grow ? Labelled{x.value.then(Broadcast{}, {concat(extents)}), x.labels} : x;
}

Term as_matrices(const Labelled& x, const Ints& batch, const Ints& rows, const Ints& columns) {
  const Term ordered = arranged(x, joined({batch, rows, columns}));
  if (rows.size() == 1 && columns.size() == 1) return ordered;
  return ordered.reshape_to(
      {ordered.extents(0, std::ssize(batch)), elements_of(x, rows), elements_of(x, columns)});
}

Labelled multiply(const Labelled& first, const Labelled& second, const Ints& kept) {
  const Ints shared = those_in(first.labels, second.labels);
  const Ints batch = those_in(shared, kept);
  const Ints depth = those_not_in(shared, kept);
  const Ints rows = those_not_in(first.labels, shared);
  const Ints columns = those_not_in(second.labels, shared);
  const Labelled a = matched(first, second, depth);
  const Labelled b = matched(second, first, depth);

  const bool is_transposed = !depth.empty() && has(depth, b.labels.back());
  const Term left = as_matrices(a, batch, rows, depth);
  const Term right =
      is_transposed ? as_matrices(b, batch, columns, depth) : as_matrices(b, batch, depth, columns);
  const Term product =
      depth.empty() ? left * right : left.then(MatMul{.transpose_b = is_transposed}, {right});

  std::vector<Term> shape = {product.extents(0, -2)};
  for (const std::int64_t label : rows) shape.push_back(extent_of(a, label));
  for (const std::int64_t label : columns) shape.push_back(extent_of(b, label));
  return {product.cast(left.dtype()).reshape_to(shape), joined({batch, rows, columns})};
}

}  // namespace

void check_labels(const Labelled& x) {
  check(x.value.rank() == std::ssize(x.labels), "{} has {} labels for its axes", x.value.type(),
        x.labels.size());
}

Term einsum(std::vector<Labelled> factors, const Ints& output) {
  const auto needed_from = [&](std::size_t first) {
    Ints labels = output;
    for (std::size_t i = first; i < factors.size(); ++i) {
      labels.insert(labels.end(), factors[i].labels.begin(), factors[i].labels.end());
    }
    return labels;
  };
  for (Labelled& factor : factors) {
    check_labels(factor);
    factor = without_repeats(factor);
  }
  Labelled product = summed_to(factors[0], needed_from(1));
  for (std::size_t i = 1; i < factors.size(); ++i) {
    const Ints kept = needed_from(i + 1);
    product = multiply(product, summed_to(factors[i], joined({kept, product.labels})), kept);
  }
  check(std::ranges::is_permutation(product.labels, output),
        "each label of the result must be in an operand, and be listed once");
  return arranged(product, output);
}

}  // namespace junco::formats
