#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "junco/export.hpp"
#include "junco/list.hpp"
#include "junco/options.hpp"
#include "junco/tensor.hpp"

namespace junco {

namespace generate {
struct Network;
}

/// A place in a model's vocabulary.
using Token = std::int32_t;

/// How a token is chosen from the logits. The fields apply in this order.
struct Sampling {
  /// They are never chosen.
  std::vector<Token> banned_tokens = {};
  /// Divides the positive logits of the tokens in the text, and multiplies the negative ones.
  float repetition_penalty = 1;
  /// Divides the logits. 0 takes the likeliest token.
  float temperature = 0;
  /// Keeps so many of the likeliest tokens. 0 keeps all.
  int top_k = 0;
  /// Keeps the fewest of the likeliest tokens whose chances add up to this.
  float top_p = 1;
  /// With one, the same text always goes on in the same way.
  std::optional<std::uint64_t> seed = {};
  /// `generate` ends with the first of these.
  std::vector<Token> stop_tokens = {};
  /// Lets a run also check a guess at the next few tokens, from what followed the last few earlier
  /// in the text. That changes only the speed.
  bool drafts = true;
};

/// A language or speech model's decoder, ready for a Generator. Immutable: copies and threads share
/// its weights.
class JUNCO_API Decoder {
 public:
  /// Takes a folder as its publisher ships it, or a model file. `variant` chooses among a folder's
  /// files by the end of their names, such as "q4". Throws FileError, InvalidModel or Unsupported.
  static Decoder load(const std::filesystem::path& path, const Options& options = {},
                      const std::string& variant = {});
  /// For fetching a folder in part. Of the paths within it, gives the model files that the variant
  /// needs, with their data and any encoder. Throws InvalidModel if it finds no decoder.
  static std::vector<std::string> select_files(List<std::string> paths,
                                               const std::string& variant = {});

  std::int64_t vocabulary_size() const;
  /// The most tokens that a text may have, if the files say.
  std::optional<std::int64_t> context_length() const;
  /// What the publisher advises, with the tokens that end a text.
  const Sampling& sampling() const;

  /// Whether it needs `Generator::set_encoder_output`.
  bool needs_encoder() const;
  /// The model in its folder that gives that output. Empty if there is none.
  const std::filesystem::path& encoder_file() const;
  /// The token that a text starts with after an encoder, if the files say.
  std::optional<Token> start_token() const;

 private:
  friend class Generator;
  explicit Decoder(std::shared_ptr<const generate::Network> network);

  std::shared_ptr<const generate::Network> network_;
};

/// Holds a text of tokens, and the decoder's cache for it. Use one for each thread.
///
/// A token outside the vocabulary and a text longer than the context throw BadInput. After any
/// call that throws, the text is as it was.
class JUNCO_API Generator {
 public:
  struct Statistics {
    std::int64_t runs = 0;      ///< of the decoder
    std::int64_t rows = 0;      ///< the tokens that those runs took, drafts included
    std::int64_t drafted = 0;   ///< the guesses among them
    std::int64_t accepted = 0;  ///< the guesses that were right
    std::size_t cache_bytes = 0;
  };

  explicit Generator(const Decoder& decoder);
  /// With a decoder of its own.
  explicit Generator(const std::filesystem::path& path, const Options& options = {});
  Generator(Generator&& other) noexcept;
  Generator& operator=(Generator&& other) noexcept;
  ~Generator();

  const Decoder& decoder() const;
  // These spans last until the next call that is not const.
  std::span<const Token> tokens() const;
  /// Adds any number of tokens, and returns the logits of the one that would follow the text.
  std::span<const float> append(List<Token> tokens);

  /// Keeps only the first `length` tokens.
  void rewind(std::size_t length);
  /// Replaces the text, and runs nothing. Returns how many tokens at its start are as they were:
  /// what the cache has of those is not computed again.
  std::size_t set_tokens(List<Token> tokens);
  /// Empties the text, and has later ones attend to `output`, of [1, length, width]. `mask` has a
  /// 0 for each position that only pads it.
  void set_encoder_output(const Tensor& output, const Tensor& mask = {});

  /// Chooses a token, and adds it to the text.
  Token next(const Sampling& sampling);
  /// Does that `max_tokens` times, and returns the new tokens. It ends sooner with a stop token, a
  /// full context, or a token for which `on_token` returns false.
  std::vector<Token> generate(std::size_t max_tokens, const Sampling& sampling,
                              const std::function<bool(Token)>& on_token = {});

  /// Makes the call that is under way, and every later one that needs logits, throw Cancelled
  /// until `resume`. These two may be called from any thread, or a signal handler.
  void cancel() noexcept;
  void resume() noexcept;

  /// Since it was made.
  Statistics statistics() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace junco
