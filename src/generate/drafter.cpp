#include "generate/drafter.hpp"

#include <algorithm>

namespace junco::generate {
namespace {

/// Moves an estimate of a cost. Other programs and compiling only ever add time, so it falls fast
/// and rises slowly.
void follow_cost(double& estimate, double seen) {
  estimate += (seen - estimate) * (seen < estimate ? 0.5 : 0.0625);
}

}  // namespace

void Drafter::look_up(std::span<const Token> text) {
  match_length_ = 0;
  // From the latest, which wins among equals.
  for (std::size_t end = text.size() - 1; end > 0 && match_length_ < longest_match; --end) {
    std::size_t length = 0;
    while (length < std::min(end, longest_match) &&
           text[end - 1 - length] == text[text.size() - 1 - length]) {
      ++length;
    }
    if (length > match_length_) {
      match_length_ = length;
      match_end_ = end;
    }
  }
}

std::span<const Token> Drafter::draft(std::span<const Token> text, std::size_t most) {
  constexpr std::size_t most_guesses = 7;
  draft_.clear();
  // What the run is expected to give, and its time in runs without guesses.
  double tokens = 1;
  double time = 1;
  double chance = match_length_ > 0 && lone_seconds_ > 0 ? 1 : 0;
  for (std::size_t i = 0; i < std::min(most, most_guesses); ++i) {
    chance *= chances_[std::min(match_length_ + i, longest_match)];
    if (chance <= row_cost_ * tokens / time) break;
    tokens += chance;
    time += row_cost_;
    // A text that repeats itself closely goes on with the draft's own start.
    const std::size_t source = match_end_ + i;
    draft_.push_back(source < text.size() ? text[source] : draft_[source - text.size()]);
  }
  return draft_;
}

void Drafter::observe_token(std::span<const Token> text, Token next) {
  if (match_length_ == 0) return;
  float& chance = chances_[match_length_];
  chance += ((text[match_end_] == next ? 1.0F : 0.0F) - chance) / 16;
}

void Drafter::observe_run(std::size_t drafted, double seconds) {
  if (drafted == 0) {
    if (lone_seconds_ == 0) lone_seconds_ = seconds;
    return follow_cost(lone_seconds_, std::min(seconds, 2 * lone_seconds_));
  }
  // Never as much as a run, so that a text which repeats itself is still tried.
  const double cost = (seconds / lone_seconds_ - 1) / static_cast<double>(drafted);
  follow_cost(row_cost_, std::clamp(cost, 0.05, 0.95));
}

}  // namespace junco::generate
