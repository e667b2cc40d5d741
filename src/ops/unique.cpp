#include <algorithm>
#include <map>

#include "ops/dispatch.hpp"
#include "ops/rules.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/sort_keys.hpp"

namespace junco::ops::rules {
namespace {

Tensor list_of(const Ints& values) {
  return Tensor::of<std::int64_t>({std::ssize(values)}, values);
}

/// For each distinct slice, in ascending order, the places where it occurs.
std::vector<Ints> find_groups(const Tensor& x) {
  const std::vector<std::uint64_t> keys = sort_keys(x);
  const std::int64_t count = x.shape()[0];
  std::map<std::vector<std::uint64_t>, Ints> places;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t length = x.elements() / count;
    places[{keys.begin() + i * length, keys.begin() + (i + 1) * length}].push_back(i);
  }
  std::vector<Ints> groups;
  groups.reserve(places.size());
  for (auto& [slice, group] : places) groups.push_back(std::move(group));
  return groups;
}

}  // namespace

template <>
Types infer(const Unique&, Operands in) {
  check_operands(in, {"input"});
  TensorType slices = *in[0].type;
  check_one_scale("input", slices.encoding());
  check(slices.shape.rank() != 0, "input must have at least one axis");
  const TensorType list{DType::i64, {Shape::unknown}};
  TensorType inverse = list;
  if (slices.shape.has_rank()) std::swap(slices.shape[0], inverse.shape[0]);
  return {slices, list, inverse, list};
}

template <>
std::vector<Tensor> evaluate(const Unique& op, Tensors in) {
  Ints inverse(in[0].shape()[0]);
  std::vector<Ints> groups = find_groups(in[0]);
  if (!op.sorted) std::sort(groups.begin(), groups.end());
  Ints firsts(groups.size());
  Ints counts(groups.size());
  for (std::int64_t i = 0; i < std::ssize(groups); ++i) {
    firsts[i] = groups[i].front();
    counts[i] = std::ssize(groups[i]);
    for (const std::int64_t place : groups[i]) inverse[place] = i;
  }
  const std::vector<Tensor> picking = {in[0], list_of(firsts)};
  return {ops::evaluate(Gather{}, picking)[0], picking[1], list_of(inverse), list_of(counts)};
}

}  // namespace junco::ops::rules
