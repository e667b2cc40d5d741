#include "formats/ranks.hpp"

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <numeric>
#include <set>

#include "core/check.hpp"
#include "formats/fragment.hpp"
#include "formats/movement.hpp"
#include "ops/support/checks.hpp"

namespace junco::formats {
namespace {

class UnknownLength : public Unsupported {
 public:
  explicit UnknownLength(std::size_t index)
      : Unsupported(fmt::format("the length of operand {} must be known", index)), operand(index) {}

  std::size_t operand;
};

/// What a converter has asked for. Either way it is the length of a list.
struct Question {
  std::size_t operand;
  bool is_rank;
  /// The operand's shape, or else the operand itself.
  Term list;

  int most() const {
    constexpr int longest_subscript = 2 * Shape::max_rank + 1;
    return is_rank ? Shape::max_rank : longest_subscript;
  }
  std::string_view noun() const { return is_rank ? "rank" : "length"; }
};

/// The lengths that the converter accepts, in rising order, and its nodes for each.
struct Variants {
  Ints lengths;
  std::vector<Fragment> fragments;
};

/// An operand of unknown rank: one that `value` was computed from since `start`, if there is one.
std::optional<std::size_t> operand_behind(const Emitter& op, ir::ValueId value,
                                          const Checkpoint& start) {
  std::set<ir::ValueId> sources = {value};
  const auto is_source = [&](ir::ValueId id) {
    return id != ir::no_value && sources.contains(id) && !op.graph.type(id).shape.is_static();
  };
  for (auto node = op.graph.nodes.rbegin(); node != op.graph.nodes.rend() - start.nodes; ++node) {
    if (std::ranges::any_of(node->outputs, is_source))
      sources.insert(node->inputs.begin(), node->inputs.end());
  }
  std::optional<std::size_t> first;
  for (std::size_t i = 0; i < op.inputs.size(); ++i) {
    if (!op.has(i) || op.type(i).shape.has_rank()) continue;
    if (is_source(op.inputs[i])) return i;
    if (!first) first = i;
  }
  return first;
}

/// Converts with the operand reshaped to itself, in a way that shows the answer to inference.
Results convert_assuming(const Emitter& op, const Question& question, int length,
                         const Conversion& convert) {
  const Term list = question.list.reshape({length});
  const Term operand = question.is_rank ? op[question.operand].then(Reshape{}, {list}) : list;
  Emitter assumed = op;
  std::ranges::replace(assumed.inputs, op.inputs[question.operand], ir::ValueId{operand});
  return convert_for_any_rank(assumed, convert);
}

/// If no answer is accepted, the fault is not in the rank. The error is then that of the attempt
/// that came farthest, and among equals that of the most usual rank.
Variants convert_each(const Emitter& op, const Question& question, const Conversion& convert) {
  constexpr int usual_rank = 4;
  Variants variants;
  std::exception_ptr error;
  std::pair<std::size_t, int> farthest;
  for (int length = 0; length <= question.most(); ++length) {
    const Checkpoint start(op.graph);
    try {
      const Results results = convert_assuming(op, question, length, convert);
      variants.fragments.push_back(cut(op.graph, start, results));
      variants.lengths.push_back(length);
    } catch (const PastLimit&) {
      throw;
    } catch (const Cancelled&) {
      throw;
    } catch (const Error&) {
      const std::pair progress(op.graph.nodes.size(), -std::abs(length - usual_rank));
      if (!error || progress > farthest) {
        error = std::current_exception();
        farthest = progress;
      }
      start.restore(op.graph);
    }
  }
  if (variants.lengths.empty()) std::rethrow_exception(error);
  return variants;
}

/// Such as "4", "3 or 5" or "2 to 8".
std::string choices_text(const Ints& lengths) {
  if (lengths.size() > 2 && lengths.back() - lengths.front() + 1 == std::ssize(lengths))
    return fmt::format("{} to {}", lengths.front(), lengths.back());
  std::string text;
  for (const std::int64_t length : lengths)
    text += fmt::format("{}{}", text.empty() ? "" : " or ", length);
  return text;
}

/// The place of the list's length among the `accepted` ones. The refused lengths are numbered after
/// those, and each has a Gather that is just too short for its number, and whose name explains why.
Term place_among(const Emitter& op, const Question& question, const Ints& accepted) {
  Ints order = accepted;
  for (int length = 0; length <= question.most(); ++length) {
    if (std::ranges::count(accepted, length) == 0) order.push_back(length);
  }
  Term place = product_of(question.list.shape());
  const auto look_up = [&](const Ints& table, const std::string& fault) {
    const Emitter guard{
        op.graph, fmt::format("{0}, whose operand {1} has {2} {3}, but must have {2} {4}", op.name,
                              question.operand, question.noun(), fault, choices_text(accepted))};
    place = Term(op, guard.add(Gather{}, {Term::list(op, table), place}));
  };
  Ints table(order.size());
  for (std::int64_t i = 0; i < std::ssize(order); ++i) table[order[i]] = i;
  look_up(table, fmt::format("above {}", question.most()));
  std::iota(table.begin(), table.end(), 0);
  while (table.size() > accepted.size()) {
    table.pop_back();
    look_up(table, std::to_string(order[table.size()]));
  }
  return place;
}

/// A balanced tree of Ifs, which picks the fragment at `place` from those in `[first, end)`.
Fragment pick_fragment(const Term& place, std::vector<Fragment>& fragments, std::size_t first,
                       std::size_t end) {
  if (end - first == 1) return std::move(fragments[first]);
  const Emitter& op = emitter_of(place);
  const std::size_t middle = std::midpoint(first, end);
  Fragment lower = pick_fragment(place, fragments, first, middle);
  Fragment upper = pick_fragment(place, fragments, middle, end);
  const Checkpoint start(op.graph);
  return cut(op.graph, start, add_branches(op, place < middle, std::move(lower), std::move(upper)));
}

Results branch_on(const Emitter& op, const Question& question, const Conversion& convert) {
  auto [lengths, fragments] = convert_each(op, question, convert);
  const Term place = place_among(op, question, lengths);
  if (lengths.size() > 1)
    return paste(op.graph, pick_fragment(place, fragments, 0, fragments.size()));
  // The place is 0. Adding it keeps the check alive, and ahead of the operator's nodes.
  const Term checked_list = question.list + place.cast(question.list.dtype());
  return paste(op.graph, fragments[0], {{question.list, checked_list}});
}

}  // namespace

Results convert_for_any_rank(const Emitter& op, const Conversion& convert) {
  const Checkpoint start(op.graph);
  try {
    return convert(op.inputs);
  } catch (const UnknownRank& unknown) {
    const std::optional<std::size_t> operand = operand_behind(op, unknown.value, start);
    if (!operand) throw;
    start.restore(op.graph);
    return branch_on(op, {*operand, true, op[*operand].shape()}, convert);
  } catch (const UnknownLength& unknown) {
    start.restore(op.graph);
    return branch_on(op, {unknown.operand, false, op[unknown.operand]}, convert);
  }
}

int axis_count(const Emitter& op, std::size_t index) {
  ops::check_numbers(fmt::format("operand {}", index), op[index].type().encoding(),
                     {ops::Numbers::integers});
  const std::int64_t length = op.type(index).shape.elements();
  if (length == Shape::unknown) throw UnknownLength(index);
  check(length <= INT32_MAX, "operand {} has {} entries", index, length);
  return static_cast<int>(length);
}

Term has_rank(const Term& x, int rank) {
  if (x.type().shape.has_rank()) return Term::list(x.emitter(), {x.rank() == rank ? 1 : 0});
  return (x.shape().shape() == rank).cast(DType::i64);
}

Term unsqueeze_if(const Term& flag, const Term& x, std::int64_t axis) {
  if (const std::optional<Ints> known = flag.known())
    return known->front() != 0 ? x.unsqueeze({axis}) : x;
  return x.then(
      Unsqueeze{},
      {Term::scalar(x.emitter(), DType::i64, static_cast<double>(axis)).then(Broadcast{}, {flag})});
}

}  // namespace junco::formats
