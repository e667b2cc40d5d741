#include <algorithm>
#include <cstring>

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/lowering.hpp"
#include "core/dtype.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/sort_keys.hpp"

namespace junco::backends::cpu {
namespace {

/// Elements are read in blocks of this many, between which the field may be narrowed.
constexpr std::int64_t block = 256;

/// The better candidate is the lesser.
struct Candidate {
  std::uint64_t key;
  std::int64_t index;

  auto operator<=>(const Candidate&) const = default;
};

/// A slice of the input, and which of its elements may still be among the best.
struct Scan {
  const std::byte* slice;
  std::int64_t stride;  ///< in elements
  std::uint64_t flip;   ///< makes the better key the lesser
  std::uint64_t worst_key = UINT64_MAX;
};

/// Appends those of the elements `[begin, end)` that may be among the best.
template <class T>
Candidate* admit(Scan scan, std::int64_t begin, std::int64_t end, Candidate* field) {
  const T* elements = reinterpret_cast<const T*>(scan.slice);
  for (std::int64_t i = begin; i < end; ++i) {
    const std::uint64_t key = ops::sort_key(elements[i * scan.stride]) ^ scan.flip;
    if (key <= scan.worst_key) *field++ = {key, i};
  }
  return field;
}

/// Keeps a field of candidates, and cuts it back to the best `count` whenever it has doubled, so
/// that the time is linear whatever the order of the elements.
struct TopKStep {
  Candidate* (*admit)(Scan, std::int64_t, std::int64_t, Candidate*);
  std::int64_t element_bytes;
  std::int64_t length;
  std::int64_t stride;
  std::int64_t count;
  bool least;
  Split split;

  std::size_t scratch_bytes() const {
    return std::min(length, 2 * count + block) * sizeof(Candidate);
  }

  /// Leaves the best at the start of `field`, in order.
  void rank(const std::byte* slice, Candidate* field) const {
    Scan scan{slice, stride, least ? 0 : UINT64_MAX};
    Candidate* end = field;
    for (std::int64_t begin = 0; begin < length; begin += block) {
      end = admit(scan, begin, std::min(begin + block, length), end);
      if (end - field < 2 * count && begin + block < length) continue;
      std::nth_element(field, field + count - 1, end);
      end = field + count;
      if (end[-1].key == 0) break;
      scan.worst_key = end[-1].key - 1;  // a later element loses a tie
    }
    std::sort(field, end);
  }

  void operator()(const Task& task) const {
    auto* field = reinterpret_cast<Candidate*>(task.scratch);
    for (std::int64_t i = split.begin(task.index); i < split.end(task.index); ++i) {
      const std::int64_t outer = i / stride;
      const std::int64_t inner = i % stride;
      const std::byte* slice = task.input(0) + (outer * length * stride + inner) * element_bytes;
      rank(slice, field);
      for (std::int64_t k = 0; k < count; ++k) {
        const std::int64_t target = (outer * count + k) * stride + inner;
        std::memcpy(task.output(0) + target * element_bytes,
                    slice + field[k].index * stride * element_bytes, element_bytes);
        task.output<std::int64_t>(1)[target] = field[k].index;
      }
    }
  }
};

}  // namespace

template <>
bool supports(const TopK&, const Site&) {
  return true;
}

template <>
void lower(const TopK& op, Lowering& lowering) {
  const Site site = lowering.site();
  const TensorType& x = site.input(0);
  const int axis = ops::resolve_axis(op.axis, x.shape.rank());
  const std::int64_t length = x.shape[axis];
  const Split split =
      split_work(x.shape.elements() / length, cost::top_k::element * static_cast<double>(length),
                 lowering.threads());
  const TopKStep run{visit_dtype(x.dtype, []<class T>(T) { return &admit<T>; }),
                     static_cast<std::int64_t>(size_of(x.dtype)),
                     length,
                     ops::strides_of(x.shape)[axis],
                     site.output().shape[axis],
                     op.least,
                     split};
  lowering.emit({.kernel = "top_k",
                 .inputs = {site.id(0)},
                 .outputs = site.node.outputs,
                 .run = run,
                 .scratch_bytes = run.scratch_bytes()},
                split, {});
}

}  // namespace junco::backends::cpu
