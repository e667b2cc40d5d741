#pragma once

#include <array>
#include <span>
#include <vector>

#include "junco/generator.hpp"

namespace junco::generate {

/// Guesses how a text goes on, by *prompt lookup*: after "a b c d ... a b" it expects "c d". It
/// learns how often such guesses are right and what they cost, and drafts only those that pay.
class Drafter {
 public:
  /// Looks for the text's end earlier in it. The next two calls are about this text.
  void look_up(std::span<const Token> text);
  /// The guesses that are worth a row each, `most` at the most.
  std::span<const Token> draft(std::span<const Token> text, std::size_t most);
  /// Learns from the token that did follow, whether or not a guess was drafted.
  void observe_token(std::span<const Token> text, Token next);

  /// Learns from a run for one token and `drafted` guesses.
  void observe_run(std::size_t drafted, double seconds);

 private:
  /// A match counts as no longer than this.
  static constexpr std::size_t longest_match = 6;

  std::size_t match_length_ = 0;
  std::size_t match_end_ = 0;
  /// How likely the token after a match is to follow again, by the match's length. They start at
  /// about what prose has.
  std::array<float, longest_match + 1> chances_ = {0, 0.15F, 0.3F, 0.45F, 0.55F, 0.6F, 0.75F};
  double lone_seconds_ = 0;  // of a run without guesses
  double row_cost_ = 0.2;    // what each guess adds to that, as a part of it
  std::vector<Token> draft_;
};

}  // namespace junco::generate
