#include "formats/tflite/detection.hpp"

namespace junco::formats::tflite {
namespace {

Results top_k(const Operation& op) {
  const Results results = op.add_all(TopK{}, op.inputs);
  return {results[0], Term(op, results[1]).cast(op.outputs[1].dtype)};
}

Results unique(const Operation& op) {
  const Results results = op.add_all(Unique{.sorted = false}, op.inputs);
  return {results[0], Term(op, results[2]).cast(op.outputs[1].dtype)};
}

using enum schema::Builtin;

constexpr Converter ordering_table[] = {
    {TOPK_V2, top_k, 2, 2, 2},
    {UNIQUE, unique, 1, 1, 2},
    {NON_MAX_SUPPRESSION_V4, non_max_suppression, 5, 5, 2},
    {NON_MAX_SUPPRESSION_V5, non_max_suppression, 6, 6, 3},
    {CUSTOM, detection_post_process, 3, 3, 4, "TFLite_Detection_PostProcess"},
};

}  // namespace

std::span<const Converter> ordering_converters() { return ordering_table; }

}  // namespace junco::formats::tflite
