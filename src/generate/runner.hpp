#pragma once

#include <deque>
#include <span>
#include <vector>

#include "generate/cache.hpp"
#include "generate/feeds.hpp"
#include "runtime/executor.hpp"

namespace junco::generate {

/// Gives the logits after any text, and runs only the tokens that its cache lacks. The cache
/// always stands for some text, so a call that throws costs at most the time to run tokens again.
class Runner {
 public:
  /// Both outlive it.
  Runner(const Network& network, const runtime::Interruption& interruption);
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  /// The text is not empty. If one run gives the logits, that run also takes the `draft`, so the
  /// logits after each of its tokens are then at hand.
  std::span<const float> logits_after(std::span<const Token> text,
                                      std::span<const Token> draft = {});
  /// How many of the text's tokens that call would run, if the cache can be cut.
  std::size_t tokens_to_run(std::span<const Token> text) const;
  bool takes_drafts() const { return takes_drafts_; }

  /// Keeps at most so many tokens.
  void cut(std::size_t length);
  /// Empties the cache. The tensors have been checked, and the mask may be left out.
  void set_encoder_output(const Tensor& output, const Tensor& mask);

  /// Without the drafts that were right, which it does not count.
  Generator::Statistics statistics() const;

 private:
  /// A stage, with this thread's memory for it.
  struct Part {
    const Stage& stage;
    runtime::Executor executor;
    std::vector<Tensor> inputs = {};
    std::vector<Tensor> outputs = {};
  };
  struct Encoded {
    Tensor output;
    Tensor mask;
  };

  Budget new_budget() const;
  std::size_t shared_length(std::span<const Token> text) const;
  /// Runs all but the last piece of the tokens, and returns that piece.
  std::span<const Token> run_first_pieces(std::span<const Token> tokens);
  /// False if that gave no logits after the tokens themselves.
  bool run_with_draft(std::span<const Token> tokens, std::span<const Token> draft);
  /// The one for so many tokens, which pads them or takes just the first. Else the body.
  Part& prefill_for(std::int64_t count);
  /// Adds the tokens to the cache, and keeps the logits after the last `wanted` of them.
  void run_piece(Part& part, std::span<const Token> tokens, std::int64_t wanted);
  void run_stage(Part& part, const Piece& piece, const Encoded& encoded);
  void run_head(std::span<const Tensor> hidden, std::int64_t rows);

  const Network& network_;
  const runtime::Interruption& interruption_;
  Cache cache_;
  Part body_;
  Part head_;
  std::deque<Part> prefills_;
  Encoded encoded_;
  bool takes_drafts_;
  std::vector<Token> with_draft_;
  // Row `i` follows the first `first_length_ + i` tokens of the cache, where it still has as many.
  Tensor logits_;
  std::size_t first_length_ = 0;
  std::size_t logit_rows_ = 0;
  Generator::Statistics statistics_;
};

/// Whether the body gives two tokens in one run what it gives them one after the other.
bool is_causal(const Network& network);

}  // namespace junco::generate
