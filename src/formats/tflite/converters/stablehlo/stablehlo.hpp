#pragma once

#include "formats/tflite/operation.hpp"

// What the files of the StableHLO operators share.

namespace junco::formats::tflite::stablehlo {

/// Empty for a list that the options lack.
Ints ints_of(const flatbuffers::Vector<std::int64_t>* list);

/// Throws BadInput unless it has `count` entries. One that is left out is `count` of `fallback`.
Ints one_for_each(std::string_view role, const flatbuffers::Vector<std::int64_t>* list,
                  std::size_t count, std::int64_t fallback);

/// Puts `interior` copies of `value` between neighbours along each axis, and then `low` and `high`
/// at its ends. A negative number there cuts.
Term padded(Term x, const Term& value, const Ints& low, const Ints& high, const Ints& interior);

/// That of a STABLEHLO_COMPARE.
Comparison comparison_of(const Operation& op);

// stablehlo_indexing.cpp
/// With the index vectors, which lie along `axis`, along the last axis.
Term index_vectors(const Term& indices, std::int64_t axis);
Results pad(const Operation& op);
Results dynamic_slice(const Operation& op);
Results dynamic_update_slice(const Operation& op);
Results gather(const Operation& op);

// stablehlo_windows.cpp
Results dot_general(const Operation& op);
Results convolution(const Operation& op);
Results reduce_window(const Operation& op);

/// Each is a list with an entry for every axis.
struct Windows {
  Term sizes;
  Term strides;
  Term dilations;
};

/// Reduces each window that lies within `x`.
Term reduce_windows(Term x, ReduceKind kind, const Windows& windows);
/// Takes `first`, which has one element, into each result of a reduction.
Term with_initial_value(const Term& reduced, ReduceKind kind, const Term& first);

// stablehlo_scatter.cpp
/// An update that falls outside the base is left out, even if the rest of its window does not.
Term scatter_windows(const Term& base, const Term& indices, const Term& updates, Combine combine,
                     const schema::StablehloScatterOptions& options);

}  // namespace junco::formats::tflite::stablehlo
