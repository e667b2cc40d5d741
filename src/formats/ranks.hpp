#pragma once

#include <functional>

#include "formats/term.hpp"

// How an operator is read when the rank of an operand is not known until the model runs.
//
// A converter just asks for the ranks that it needs. If one is unknown, the converter runs again
// for each rank from 0 to 8, and what it makes of those that it accepts becomes branches:
//
//     GlobalMaxPool(x)  ->  if rank(x) == 2:  Reduce{axes = {}}(x)
//                           if rank(x) == 3:  Reduce{axes = {2}}(x)
//                           ...
//
// A plan knows the rank, so it holds only the branch that applies. A converter that accepts just
// one rank needs no If, and its results have a rank again. A rank that it refuses fails the plan.

namespace junco::formats {

/// Adds an operator's nodes, for operands that stand in for the emitter's `inputs`. It may read any
/// other value of the graph too, but must keep no value from one call to the next.
using Conversion = std::function<Results(const Results& operands)>;

/// Calls `convert` once, or else once for each rank or length that it asks for and is unknown.
Results convert_for_any_rank(const Emitter& op, const Conversion& convert);

/// Likewise for a converter that takes a format's own kind of emitter.
template <class Operation, class Convert>
Results convert_operation(const Operation& op, const Convert& convert) {
  return convert_for_any_rank(op, [&](const Results& operands) {
    Operation assumed = op;
    assumed.inputs = operands;
    return convert(assumed);
  });
}

/// The length of an integer operand that has an entry for each of some axes. That is a rank in
/// another form, so `convert_for_any_rank` tries each if it is unknown.
int axis_count(const Emitter& op, std::size_t index);

// For formulas that serve every rank at once. A flag is an int64 list of one 0 or 1.

/// A flag, which is a constant if the rank is known.
Term has_rank(const Term& x, int rank);

/// `x`, with a new axis of extent 1 if the flag is set.
Term unsqueeze_if(const Term& flag, const Term& x, std::int64_t axis);

}  // namespace junco::formats
