#include "report/classes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

namespace junco::cli {
namespace {

using Names = std::vector<std::string>;

// Scores are [classes] or [batch, classes], with any further axes of extent 1.
std::size_t count_classes(const Shape& shape) {
  const std::span item(shape.begin() + (shape.rank() > 1 ? 1 : 0), shape.end());
  if (shape.elements() == 0 || std::ranges::count(item, 1) + 1 < std::ssize(item)) {
    throw BadInput("expected scores of shape [batch,classes], found " + to_string(shape));
  }
  return item.empty() ? 1 : std::ranges::max(item);
}

std::vector<RankedClass> rank_item(std::span<const double> scores, const Names& names) {
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  // NaN comes first, as in ArgMax, so that a broken result does not pass for a good one.
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) {
    return std::isnan(scores[a]) ? !std::isnan(scores[b]) : scores[a] > scores[b];
  });
  std::vector<RankedClass> best(std::min(order.size(), classes_shown));
  for (std::size_t i = 0; i < best.size(); ++i) {
    best[i] = {order[i], static_cast<float>(scores[order[i]]), names[order[i]]};
  }
  return best;
}

Rankings rank_batch(const Tensor& output, const io::Labels& labels, io::Notices& notices) {
  const Names names = io::fit_labels(labels, count_classes(output.shape()), notices);
  const std::vector<double> scores = io::real_values(output);
  Rankings rankings;
  for (std::size_t at = 0; at < scores.size(); at += names.size()) {
    rankings.push_back(rank_item(std::span(scores).subspan(at, names.size()), names));
  }
  return rankings;
}

}  // namespace

Labeller::Labeller(const ModelFile& file, std::string labels_path)
    : file_(file), path_(std::move(labels_path)) {
  if (!path_.empty()) labels_ = io::read_labels(path_);
}

Rankings Labeller::rank(std::span<const Tensor> outputs, const Teller& teller) const {
  const bool has_file = !path_.empty();
  std::string reasons;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const io::Labels& labels = has_file ? labels_ : file_.metadata().outputs[i].labels;
    if (!has_file && (labels.entries.empty() || file_.metadata().outputs[i].holds_classes))
      continue;
    const std::string subject =
        fmt::format("output \"{}\" with {}", file_.model().outputs()[i].name,
                    has_file ? path_ : "the model's own labels");
    try {
      return about(
          subject, [&](io::Notices& notices) { return rank_batch(outputs[i], labels, notices); },
          teller);
    } catch (const BadInput& error) {
      reasons += fmt::format("{}{}", reasons.empty() ? "" : "\n", error.what());
    }
  }
  if (has_file) throw BadInput(outputs.empty() ? "the model has no output to label" : reasons);
  if (!reasons.empty()) teller("labels", reasons);
  return {};
}

std::optional<RankedClass> Labeller::best_of(std::span<const Tensor> outputs) const {
  if (const Rankings rankings = rank(outputs, keep_quiet); !rankings.empty()) return rankings[0][0];
  if (outputs.size() != 1) return {};
  const Shape& shape = outputs[0].shape();
  if (shape.elements() < 2 || std::ranges::max(shape) != shape.elements()) return {};
  return rank_item(io::real_values(outputs[0]), Names(shape.elements()))[0];
}

Names Labeller::names_in(std::size_t index, const Tensor& output) const {
  const auto& [labels, holds_classes] = file_.metadata().outputs[index];
  Names names;
  if (!holds_classes || labels.entries.empty()) return names;
  for (const double value : io::real_values(output)) {
    const bool is_known = value >= 0 && value < static_cast<double>(labels.entries.size());
    names.push_back(is_known ? labels.entries[static_cast<std::size_t>(value)] : "");
  }
  return names;
}

}  // namespace junco::cli
