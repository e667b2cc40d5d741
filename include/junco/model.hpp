#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "junco/export.hpp"
#include "junco/graph.hpp"
#include "junco/options.hpp"

namespace junco {

struct Metadata;

namespace runtime {
class Engine;
}

/// A network that is ready to run in a Session. Immutable: copies and threads share it.
/// It owns all that it needs, so the graph, file or bytes that it came from may go.
class JUNCO_API Model {
 public:
  explicit Model(const Graph& graph, const Options& options = {});

  /// Reads a TFLite or ONNX model. Throws FileError, InvalidModel or Unsupported.
  static Model load(const std::filesystem::path& path, const Options& options = {});
  static Model from_bytes(std::span<const std::byte> bytes, const Options& options = {});

  std::span<const Port> inputs() const;
  std::span<const Port> outputs() const;
  /// The names of a TFLite file's entry points. A model that was just loaded stands for the first.
  std::vector<std::string> signatures() const;
  /// The same model, standing for another of them. Throws BadInput if there is none of that name,
  /// and Unsupported if it cannot run.
  Model signature(std::string_view name) const;

  /// What the file says besides its graph. Empty for a model that was made from a Graph.
  const Metadata& metadata() const;

  /// Whether a Session keeps anything from one run to the next.
  bool has_state() const;

  /// The options in force, with `threads` and `isa` resolved.
  const Options& options() const;
  /// Why a device was passed over for another of the backends that the options name. New input
  /// shapes may add to them.
  std::vector<std::string> warnings() const;

 private:
  friend class Function;
  friend class Session;
  using Engines = std::vector<std::shared_ptr<const runtime::Engine>>;
  explicit Model(Engines engines);

  Engines engines_;  // one for each signature
  std::size_t current_ = 0;
};

}  // namespace junco
