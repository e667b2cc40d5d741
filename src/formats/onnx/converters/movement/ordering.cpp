#include "core/check.hpp"
#include "formats/movement.hpp"
#include "formats/onnx/operation.hpp"

namespace junco::formats::onnx {
namespace {

/// Without `sorted` any order is right, so the results are sorted all the same.
Results top_k(const Operation& op) {
  const std::optional<std::int64_t> count = op.integer("k");
  check(count || op.has(1), "attribute \"k\" is required");
  return op.add_all(TopK{count.value_or(0), op.integer("axis").value_or(-1),
                         op.integer("largest").value_or(1) == 0},
                    op.inputs);
}

Results unique(const Operation& op) {
  const std::optional<std::int64_t> axis = op.integer("axis");
  const Term slices = axis ? move_axis(op[0], *axis, 0) : op[0].reshape({-1});
  Results results = op.add_all(Unique{op.integer("sorted").value_or(1) != 0}, {slices});
  if (axis) results[0] = move_axis({op, results[0]}, 0, *axis);
  return results;
}

Results non_max_suppression(const Operation& op) {
  const std::int64_t form = op.integer("center_point_box").value_or(0);
  check(form == 0 || form == 1, "center_point_box must be 0 or 1, not {}", form);
  Term boxes = op[0];
  if (form == 1) {
    const Term centers = boxes.slice(-1, 0, 2);
    const Term reach = boxes.slice(-1, 2) / 2;
    boxes = concat({centers - reach, centers + reach}, -1);
  }
  const Term limit = op.has(2) ? op[2] : Term::list(op, {0});
  return {op.add(NonMaxSuppression{}, {boxes, op[1], limit, op.input(3), op.input(4)})};
}

constexpr Converter ordering_table[] = {
    {"TopK", 10, top_k, "axis largest sorted", 2, 2, 2},
    {"TopK", 1, top_k, "axis k", 1, 1, 2},
    {"Unique", 11, unique, "axis sorted", 1, 1, 4},
    {"NonMaxSuppression", 10, non_max_suppression, "center_point_box", 2, 5},
};

}  // namespace

std::span<const Converter> ordering_converters() { return ordering_table; }

}  // namespace junco::formats::onnx
