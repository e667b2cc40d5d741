#pragma once

#include <map>
#include <set>
#include <string>

#include "graph/ir.hpp"

namespace junco::formats {

/// `Options::input_shapes`, and which of them have found their inputs. A key is an input's name or
/// alias, alone or after its signature's name and a slash.
class InputShapes {
 public:
  explicit InputShapes(std::map<std::string, Shape> shapes) : shapes_(std::move(shapes)) {}

  /// For a graph that has its inputs and no nodes yet.
  void replace_in(ir::Graph& graph);
  /// For a finished graph, whose nodes may rely on any extent that is fixed: it only fixes open
  /// ones, and throws BadInput for another change.
  void narrow_in(ir::Graph& graph);

  /// Such as `"x" as [2,3]`, for those that have found an input.
  std::string describe_used() const;
  /// Throws BadInput for a key that has found none.
  void check_all_used() const;

 private:
  const Shape* find(const std::string& signature, const ir::Port& input);

  std::map<std::string, Shape> shapes_;
  std::set<std::string> used_;
  std::set<std::string> known_;  // the inputs' names and aliases
};

}  // namespace junco::formats
