#pragma once

#include "input/armnn_file.hpp"
#include "input/model_file.hpp"
#include "inspect/inspect.hpp"

namespace junco::cli {

/// The graph that the file's model was made from, before any rewriting.
inline Graph graph_of(const ModelFile& file, std::string_view signature, const Options& options) {
  return is_armnn_file(file.path()) ? read_armnn_file(file.path(), options)
                                    : inspect::load_graph(file.path(), signature, options);
}

}  // namespace junco::cli
