#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/tflite/file/file.hpp"

namespace junco::formats::tflite {

/// A resource variable, which holds stored values with no scales, or a recurrent layer's tensor.
struct Variable {
  std::string name;
  Tensor initial;  ///< converts to false until its type is known
  /// False if nothing but the initializer writes it, which makes it a constant.
  bool is_changed = false;
};

/// All of a file's variables, which its subgraphs share.
class Variables {
 public:
  /// Finds them, and gives each the value zero.
  explicit Variables(const File& file);

  std::size_t of_handle(const schema::Operator& var_handle) const;
  std::size_t of_tensor(const schema::Tensor& tensor) const { return tensors_.at(&tensor); }

  std::vector<Variable> all;
  /// The subgraphs that CALL_ONCE runs.
  std::vector<std::int64_t> initializers;
  bool has_random_numbers = false;

 private:
  void find_in(const File& file, std::int64_t subgraph);

  std::map<std::string, std::size_t> handles_;
  std::map<const schema::Tensor*, std::size_t> tensors_;
};

}  // namespace junco::formats::tflite
