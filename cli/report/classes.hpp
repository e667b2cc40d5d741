#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "input/model_file.hpp"
#include "messages.hpp"

namespace junco::cli {

constexpr std::size_t classes_shown = 5;

struct RankedClass {
  std::size_t index;
  float score;  ///< its real value
  std::string name;
};

/// The best classes of each item in a batch.
using Rankings = std::vector<std::vector<RankedClass>>;

/// Names classes, from a label file or else from the model's metadata.
class Labeller {
 public:
  /// `file` outlives it. `labels_path` may be empty.
  Labeller(const ModelFile& file, std::string labels_path);

  /// From the first output that the labels fit. If there is none, this throws BadInput for a label
  /// file, and is otherwise empty.
  Rankings rank(std::span<const Tensor> outputs, const Teller& teller = tell) const;
  /// The first item's best class, with no notices. Without labels it has no name, and is empty
  /// unless the model has one output, which looks like scores.
  std::optional<RankedClass> best_of(std::span<const Tensor> outputs) const;
  /// The class that each element stands for, where the metadata says that an output holds classes.
  std::vector<std::string> names_in(std::size_t index, const Tensor& output) const;

 private:
  const ModelFile& file_;
  std::string path_;
  io::Labels labels_;
};

}  // namespace junco::cli
