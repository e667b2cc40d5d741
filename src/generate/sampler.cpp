#include "generate/sampler.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "core/check.hpp"

// A vocabulary has up to some 250,000 tokens, and few of them matter. So one pass finds the maximum
// of each block of scores, and only the blocks with a high one are looked at again.

namespace junco::generate {
namespace {

constexpr std::size_t score_block = 128;
constexpr float no_score = -std::numeric_limits<float>::infinity();

std::span<const float> block_of(std::span<const float> scores, std::size_t block) {
  const std::size_t first = block * score_block;
  return scores.subspan(first, std::min(score_block, scores.size() - first));
}

/// The lanes are independent, and their loops have fixed lengths, so compilers make vectors of
/// them.
template <class Fold>
void fold_blocks(std::span<const float> scores, float start, const Fold& fold,
                 std::vector<float>& results) {
  constexpr std::size_t lanes = 4;
  constexpr std::size_t quarter = score_block / 4;
  results.resize((scores.size() + score_block - 1) / score_block);
  for (std::size_t block = 0; block < scores.size() / score_block; ++block) {
    const float* x = &scores[block * score_block];
    std::array<float, lanes> folded{start, start, start, start};
    for (std::size_t i = 0; i < quarter; i += lanes) {
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const auto at = [&](std::size_t part) { return x[part * quarter + i + lane]; };
        const float some = fold(fold(fold(fold(start, at(0)), at(1)), at(2)), at(3));
        folded[lane] = fold(folded[lane], some);
      }
    }
    results[block] = fold(fold(folded[0], folded[1]), fold(folded[2], folded[3]));
  }
  if (scores.size() % score_block == 0) return;
  const std::span last = block_of(scores, results.size() - 1);
  results.back() = std::accumulate(last.begin(), last.end(), start, fold);
}

/// The first of the weights with which their sum passes `rest`, which loses those before it. Where
/// rounding leaves none, the last that is not 0.
template <class Weights, class Weight>
std::size_t find_share(const Weights& weights, const Weight& weight_of, double& rest) {
  std::size_t last = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const float weight = std::invoke(weight_of, weights[i]);
    if (rest < weight) return i;
    rest -= weight;
    if (weight > 0) last = i;
  }
  rest = std::numeric_limits<double>::infinity();
  return last;
}

void check_chances(double total) {
  check<Error>(total > 0, "no token can be chosen: the logits have a NaN, or all are banned");
}

}  // namespace

void check_sampling(const Sampling& sampling) {
  check(sampling.temperature >= 0 && std::isfinite(sampling.temperature),
        "temperature is {}, and must be 0 or more", sampling.temperature);
  check(sampling.top_k >= 0, "top_k is {}, and must be 0 or more", sampling.top_k);
  check(sampling.top_p >= 0 && sampling.top_p <= 1, "top_p is {}, and must be from 0 to 1",
        sampling.top_p);
  check(sampling.repetition_penalty > 0 && std::isfinite(sampling.repetition_penalty),
        "repetition_penalty is {}, and must be above 0", sampling.repetition_penalty);
}

Sampler::Sampler(kernels::Isa isa)
    : softmax_(kernels::find_kernel<kernels::SoftmaxArgs>(isa, "rows", DType::f32)) {}

Token Sampler::choose(std::span<const float> logits, std::span<const Token> text,
                      const Sampling& sampling, const Draws& draws) {
  logits = adjusted(logits, text, sampling);
  // Below this, dividing by it may overflow, and only a tie would be a choice.
  constexpr float least_temperature = 1e-6F;
  if (sampling.temperature < least_temperature || sampling.top_k == 1) {
    list_best(logits, 1);
    return candidates_[0].token;
  }
  if (sampling.top_k > 0 && sampling.top_k < std::ssize(logits)) {
    list_best(logits, sampling.top_k);
    scores_.resize(candidates_.size());
    std::ranges::transform(candidates_, scores_.begin(), &Candidate::score);
    softmax(scores_, sampling.temperature);
    for (std::size_t i = 0; i < scores_.size(); ++i) candidates_[i].score = scores_[i];
    return draw_candidate(sampling.top_p, draws(0));
  }
  softmax(logits, sampling.temperature);
  return draw_from_nucleus(sampling.top_p, draws);
}

std::span<const float> Sampler::adjusted(std::span<const float> logits, std::span<const Token> text,
                                         const Sampling& sampling) {
  const float penalty = sampling.repetition_penalty;
  if (penalty == 1 && sampling.banned_tokens.empty()) return logits;
  scores_.assign(logits.begin(), logits.end());
  for (const Token token : penalty == 1 ? text.first(0) : text) {
    scores_[token] = logits[token] > 0 ? logits[token] / penalty : logits[token] * penalty;
  }
  for (const Token token : sampling.banned_tokens) scores_[token] = no_score;
  return scores_;
}

void Sampler::list_best(std::span<const float> logits, std::size_t count) {
  const auto greater = [](float most, float x) { return x > most ? x : most; };  // never NaN
  fold_blocks(logits, no_score, greater, blocks_);
  // At least `count` logits reach the maximum of the block that ranks there.
  float least = std::numeric_limits<float>::lowest();
  if (count <= blocks_.size()) {
    ranked_.resize(count);
    std::ranges::partial_sort_copy(blocks_, ranked_, std::greater());
    least = std::max(least, ranked_.back());
  }
  candidates_.clear();
  for (std::size_t block = 0; block < blocks_.size(); ++block) {
    if (blocks_[block] < least) continue;
    for (const float& logit : block_of(logits, block)) {
      if (logit < least || std::isnan(logit)) continue;
      candidates_.push_back({logit, static_cast<Token>(&logit - logits.data())});
    }
  }
  check_chances(static_cast<double>(candidates_.size()));
  const auto end =
      candidates_.begin() + static_cast<std::ptrdiff_t>(std::min(count, candidates_.size()));
  std::nth_element(candidates_.begin(), end - 1, candidates_.end());
  candidates_.erase(end, candidates_.end());
  std::sort(candidates_.begin(), candidates_.end());
}

void Sampler::softmax(std::span<const float> logits, float temperature) {
  scores_.resize(logits.size());
  kernels::SoftmaxArgs args{};
  args.input = reinterpret_cast<const std::byte*>(logits.data());
  args.output = reinterpret_cast<std::byte*>(scores_.data());
  args.count = 1;
  args.length = std::ssize(logits);
  args.beta = 1 / temperature;
  softmax_(args);
}

Token Sampler::draw_candidate(float total, double draw) const {
  double sum = 0;
  std::size_t count = 0;
  do {
    sum += candidates_[count++].score;
  } while (count < candidates_.size() && sum < total);
  check_chances(sum);
  double rest = draw * sum;
  return candidates_[find_share(std::span(candidates_).first(count), &Candidate::score, rest)]
      .token;
}

// It needs no sorting. A token that is drawn lies in the nucleus unless the likelier ones fill
// that, and then the next draw is among those alone. Each round about halves the chance of another.
Token Sampler::draw_from_nucleus(float top_p, const Draws& draws) {
  float bound = 0;
  const auto chance_of = [&](float chance) { return chance > bound ? chance : 0.0F; };
  const auto sum_chances = [&] {
    fold_blocks(
        scores_, 0, [&](float sum, float x) { return sum + chance_of(x); }, blocks_);
    return std::accumulate(blocks_.begin(), blocks_.end(), 0.0);
  };
  double total = sum_chances();
  check_chances(total);
  for (int round = 0;; ++round) {
    double rest = draws(round) * total;
    const std::size_t block = find_share(blocks_, std::identity(), rest);
    const std::size_t token =
        block * score_block + find_share(block_of(scores_, block), chance_of, rest);
    if (top_p == 1) return static_cast<Token>(token);
    bound = scores_[token];
    total = sum_chances();
    if (total < top_p || total == 0) return static_cast<Token>(token);
  }
}

}  // namespace junco::generate
