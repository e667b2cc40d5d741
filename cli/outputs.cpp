#include "outputs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "io/labels.hpp"
#include "io/text.hpp"
#include "messages.hpp"

namespace junco::cli {
namespace {

using Names = std::vector<std::string>;

std::string format_value(double value, const TensorType& type) {
  const bool is_whole = !type.quantization && std::abs(value) < 1e15 && value == std::trunc(value);
  return is_whole ? fmt::format("{:.0f}", value) : fmt::format("{:.6g}", value);
}

std::string summarize_values(const Tensor& tensor) {
  constexpr std::size_t most_shown = 10;
  std::vector<double> values = io::real_values(tensor);
  if (values.empty()) return "no values";
  const auto format = [&](double value) { return format_value(value, tensor.type()); };
  std::string text = format(values[0]);
  for (std::size_t i = 1; i < std::min(values.size(), most_shown); ++i)
    text += " " + format(values[i]);
  if (values.size() <= most_shown) return text;

  text += " ...";
  const std::size_t nans = std::erase_if(values, [](double value) { return std::isnan(value); });
  if (!values.empty()) {
    const auto [min, max] = std::ranges::minmax(values);
    const double mean =
        std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
    text += fmt::format("\n  min {}, max {}, mean {:.6g}", format(min), format(max), mean);
  }
  return nans > 0 ? text + fmt::format("\n  NaN in {} of {} values", nans, tensor.elements())
                  : text;
}

// Scores are [classes] or [batch, classes], with any further axes of extent 1.
std::size_t count_classes(const Shape& shape) {
  const std::span item(shape.begin() + (shape.rank() > 1 ? 1 : 0), shape.end());
  if (shape.elements() == 0 || std::ranges::count(item, 1) + 1 < std::ssize(item)) {
    throw BadInput("expected scores of shape [batch,classes], found " + to_string(shape));
  }
  return item.empty() ? 1 : std::ranges::max(item);
}

std::string rank_classes(std::span<const double> scores, const Names& names) {
  constexpr std::size_t most_shown = 5;
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  // NaN comes first, as in ArgMax, so that a broken result does not pass for a good one.
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) {
    return std::isnan(scores[a]) ? !std::isnan(scores[b]) : scores[a] > scores[b];
  });
  order.resize(std::min(order.size(), most_shown));

  std::string text;
  for (const std::size_t index : order) {
    text += fmt::format("{:5}  {:8.4f}  {}\n", index, scores[index], io::printable(names[index]));
  }
  return text;
}

std::string rank_batch(const Tensor& output, const Names& names) {
  const std::vector<double> scores = io::real_values(output);
  std::string text;
  for (std::size_t at = 0; at < scores.size(); at += names.size()) {
    text += (at > 0 ? "\n" : "") + rank_classes(std::span(scores).subspan(at, names.size()), names);
  }
  return text;
}

}  // namespace

std::string summarize(std::span<const io::NamedTensor> outputs) {
  std::string text;
  for (const auto& [name, tensor] : outputs) {
    text += fmt::format("{}: {}\n  {}\n", io::printable(name), to_string(tensor.type()),
                        summarize_values(tensor));
  }
  return text;
}

std::string top_classes(std::span<const io::NamedTensor> outputs, const std::string& labels_path) {
  const Names lines = io::read_lines(labels_path);
  std::string reasons;
  for (const io::NamedTensor& output : outputs) {
    try {
      const std::string subject = fmt::format("output \"{}\" with {}", output.name, labels_path);
      return about(subject, [&](io::Notices& notices) {
        const std::size_t classes = count_classes(output.tensor.shape());
        return rank_batch(output.tensor, io::fit_labels(lines, classes, notices));
      });
    } catch (const BadInput& error) {
      reasons += fmt::format("{}{}", reasons.empty() ? "" : "\n", error.what());
    }
  }
  throw BadInput(outputs.empty() ? "the model has no output to label" : reasons);
}

}  // namespace junco::cli
