#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "generate/folder.hpp"
#include "generate/ports.hpp"
#include "runtime/engine.hpp"

// A decoder, cut into the graphs that a generator runs:
//
//     encoder's output ─cross─▶ keys and values ─┐          once for each encoder's output
//     tokens, cache ───────────body──────────────┴▶ rows    for each piece of the text
//     the last rows ───────────head─▶ logits                only where they are wanted

namespace junco::generate {

/// A tensor that a generator keeps between runs.
struct Slot {
  enum class Kind {
    rows,   ///< has a place for each token, is written in place, and so can be cut back
    state,  ///< is replaced by each run
    cross,  ///< follows from the encoder's output
  };

  std::string name;
  Kind kind;
  TensorType type;               ///< for an empty text
  std::optional<int> axis = {};  ///< that of the rows, if their capacity may grow
};

/// What goes into one input.
struct Feed {
  Role role;
  std::size_t slot = 0;
};

/// One graph, and what its ports mean.
struct Stage {
  std::shared_ptr<const runtime::Engine> engine = {};
  std::vector<Feed> feeds = {};
  /// The slots that its first outputs update. Any others are the head's inputs.
  std::vector<std::size_t> updates = {};
  /// The tokens that each run must have, or 0 for any number.
  std::int64_t rows = 0;
};

struct Network {
  Folder folder = {};
  Options options = {};  ///< resolved
  std::vector<Slot> slots = {};
  Stage body = {};
  Stage head = {};
  /// For a body of one row: graphs for more that only fill the cache, from the fewest rows up.
  std::vector<Stage> prefills = {};
  Stage cross = {};  ///< has no engine unless some slot is of that kind
  /// The type of the encoder's output, for a decoder that needs one.
  std::optional<TensorType> encoder_output = {};

  std::int64_t vocabulary_size = 0;
  std::optional<std::int64_t> context_length = {};
  /// Whether a run on several tokens gives each the result that it would have alone.
  bool has_independent_rows = false;
  /// Whether the file was made for one token after a cache, whatever its shapes allow.
  bool may_lack_causal_mask = false;
};

/// Throws FileError, InvalidModel or Unsupported.
Network load_network(const std::filesystem::path& path, const Options& options,
                     const std::string& variant);

}  // namespace junco::generate
