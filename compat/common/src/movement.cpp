#include "common/src/movement.hpp"

namespace junco::compat {
namespace {

/// A row for each of the blocks' axes.
Term margins_of(const Term& x, const Ints& blocks, const Ints& pairs) {
  require(std::ssize(blocks) == x.rank() - 2 && pairs.size() == 2 * blocks.size(),
          "an input of shape {} needs a block size and a pair of borders for each spatial "
          "dimension, and has {} and {}",
          to_string(x.known_shape()), blocks.size(), pairs.size() / 2);
  return {x.emitter(), Tensor::of<std::int64_t>({std::ssize(blocks), 2}, pairs)};
}

}  // namespace

Term to_channels_last(const Term& x, bool is_first) {
  return is_first && x.rank() >= 3 ? compose::move_axis(x, 1, -1) : x;
}

Term from_channels_last(const Term& x, bool is_first) {
  return is_first && x.rank() >= 3 ? compose::move_axis(x, -1, 1) : x;
}

Term space_to_batch(const Term& x, const Ints& blocks, const Ints& pads) {
  return compose::space_to_batch(x, Term::list(x.emitter(), blocks), margins_of(x, blocks, pads));
}

Term batch_to_space(const Term& x, const Ints& blocks, const Ints& crops) {
  const Term y =
      compose::batch_to_space(x, Term::list(x.emitter(), blocks), margins_of(x, blocks, crops));
  require(y.known_shape().elements() > 0, "the crops leave nothing");
  return y;
}

Term tile(const Term& x, const Ints& multiples) {
  require(std::ssize(multiples) == x.rank(), "an input of shape {} needs {} multiples, and has {}",
          to_string(x.known_shape()), x.rank(), multiples.size());
  for (const std::int64_t multiple : multiples) {
    require(multiple > 0, "a multiple must be positive, and is {}", multiple);
  }
  return compose::tile(x, Term::list(x.emitter(), multiples));
}

Term concat(List<Term> parts, std::int64_t axis, const Encoding& result) {
  require(!parts.empty(), "there must be at least one input");
  std::vector<Term> converted;
  for (const Term& part : parts) converted.push_back(part.as(result));
  return compose::concat(converted, axis);
}

Term stack(List<Term> parts, std::int64_t axis, const Encoding& result) {
  std::vector<Term> raised;
  for (const Term& part : parts) raised.push_back(part.unsqueeze({axis}));
  return concat(raised, axis, result);
}

}  // namespace junco::compat
