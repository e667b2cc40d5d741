#include <numbers>

#include "core/check.hpp"
#include "formats/onnx/file/tensors.hpp"
#include "formats/onnx/operation.hpp"

namespace junco::formats::onnx {
namespace {

/// A list of one int64.
Term number(const Term& x) { return x.cast(DType::i64).reshape({1}); }

Dft dft_along(const Operation& op, std::int64_t axis) {
  return {axis, op.integer("inverse").value_or(0) != 0, op.integer("onesided").value_or(0) != 0};
}

Results old_dft(const Operation& op) {
  return {op.add(dft_along(op, op.integer("axis").value_or(1)), op.inputs)};
}

Results dft(const Operation& op) {
  const std::optional<Ints> known = op.has(2) ? number(op[2]).known() : Ints{-2};
  if (known) return {op.add(dft_along(op, known->front()), {op.input(0), op.input(1)})};

  // Swaps the axis with the last that holds a signal. Gather refuses one that does not.
  const int rank = op.rank(0);
  const Term last = Term::list(op, {rank - 2});
  const Term given = number(op[2]);
  const Term axis = count_to(last + 1).then(Gather{}, {(given < 0).select(given + rank, given)});
  const Term axes = count_to(last + 2);
  const Term order = (axes == axis).select(last, (axes == last).select(axis, axes));
  const Term y = op[0].then(Transpose{}, {order}).then(dft_along(op, -2), {op.input(1)});
  return {y.then(Transpose{}, {order})};
}

Results stft(const Operation& op) {
  // PyTorch leaves out the last axis of a real signal.
  const Term signal = op.rank(0) == 2 ? op[0].unsqueeze({2}) : op[0];
  check(signal.rank() == 3, "the signal must have rank 3, not shape {}", op.type(0).shape);
  const Term step = number(op[1]);
  check(step.known().value_or(Ints{1})[0] > 0, "frame_step must be positive");
  const Term length = op.has(3) ? number(op[3]) : op.has(2) ? op[2].extent(0) : signal.extent(1);

  const Term starts = step.like(0).then(Range{}, {signal.extent(1) - length + 1, step});
  Term frames = signal.then(Gather{.axis = 1}, {starts.unsqueeze({1}) + count_to(length)});
  if (op.has(2)) frames = frames * op[2].reshape_to({length, Term::list(op, {1})});
  return {frames.then(Dft{.one_sided = op.integer("onesided").value_or(1) != 0})};
}

Results as_output(const Operation& op, const Term& x) {
  return {x.cast(dtype_from(op.integer("output_datatype").value_or(1)))};
}

/// `a0 - a1 * cos(phase) + a2 * cos(2 * phase)`
Results cosine_window(const Operation& op, double a0, double a1, double a2 = 0) {
  const Term size = number(op[0]);
  const Term period = op.integer("periodic").value_or(1) != 0 ? size : size - 1;
  const Term phase =
      count_to(size).cast(DType::f64) * (2 * std::numbers::pi) / period.cast(DType::f64);
  const Term window = a0 - a1 * phase.then(UnaryKind::cos);
  return as_output(op, a2 == 0 ? window : window + a2 * (phase * 2).then(UnaryKind::cos));
}

Results hann_window(const Operation& op) { return cosine_window(op, 0.5, 0.5); }

Results blackman_window(const Operation& op) { return cosine_window(op, 0.42, 0.5, 0.08); }

Results old_hamming_window(const Operation& op) { return cosine_window(op, 25.0 / 46, 21.0 / 46); }

Results hamming_window(const Operation& op) {
  return cosine_window(op, op.real("alpha").value_or(0.54F), op.real("beta").value_or(0.46F));
}

// Each band is a triangle whose corners are whole bins, evenly spaced in mels.
Results mel_weight_matrix(const Operation& op) {
  constexpr double corner_hertz = 700;
  const auto real = [&](std::size_t index) { return op[index].cast(DType::f64).reshape({1}); };
  const auto mels = [&](std::size_t index) {
    return (real(index) / corner_hertz).then(UnaryKind::log1p);
  };
  const Term low = mels(3);
  const Term steps = count_to(number(op[0]) + 2).cast(DType::f64);
  const Term hertz =
      (low + steps * ((mels(4) - low) / (real(0) + 2))).then(UnaryKind::expm1) * corner_hertz;
  const Term corners = (hertz * (real(1) + 1) / real(2)).then(UnaryKind::floor);

  const Term bins = count_to(number(op[1]) / 2 + 1).cast(DType::f64).unsqueeze({1});
  const Term peaks = corners.slice(0, 1, -1);
  const Term feet = (bins < peaks).select(corners.slice(0, 0, -2), corners.slice(0, 2));
  const Term width = (peaks - feet).then(UnaryKind::abs).with(BinaryKind::maximum, bins.like(1));
  const Term heights = (width - (bins - peaks).then(UnaryKind::abs)) / width;
  return as_output(op, heights.with(BinaryKind::maximum, bins.like(0)));
}

constexpr std::string_view window_attributes = "output_datatype periodic";

constexpr Converter signal_table[] = {
    {"DFT", 20, dft, "inverse onesided", 1, 3},
    {"DFT", 17, old_dft, "axis inverse onesided", 1, 2},
    {"STFT", 17, stft, "onesided", 2, 4},
    {"BlackmanWindow", 17, blackman_window, window_attributes},
    {"HammingWindow", 29, hamming_window, "alpha beta output_datatype periodic"},
    {"HammingWindow", 17, old_hamming_window, window_attributes},
    {"HannWindow", 17, hann_window, window_attributes},
    {"MelWeightMatrix", 17, mel_weight_matrix, "output_datatype", 5},
};

}  // namespace

std::span<const Converter> signal_converters() { return signal_table; }

}  // namespace junco::formats::onnx
