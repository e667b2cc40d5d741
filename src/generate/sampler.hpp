#pragma once

#include <functional>
#include <span>
#include <vector>

#include "junco/generator.hpp"
#include "kernels/softmax.hpp"
#include "kernels/table.hpp"

namespace junco::generate {

/// Throws BadInput for a number that has no meaning.
void check_sampling(const Sampling& sampling);

/// Chooses tokens from logits. It keeps only memory to work in.
class Sampler {
 public:
  /// Gives the random number in [0, 1) that has that index.
  using Draws = std::function<float(int index)>;

  explicit Sampler(kernels::Isa isa);

  /// The token to follow `text`.
  Token choose(std::span<const float> logits, std::span<const Token> text, const Sampling& sampling,
               const Draws& draws);

 private:
  struct Candidate {
    float score;
    Token token;
    /// The likelier comes first, and of two equals the lower token.
    bool operator<(const Candidate& other) const {
      return score != other.score ? score > other.score : token < other.token;
    }
  };

  std::span<const float> adjusted(std::span<const float> logits, std::span<const Token> text,
                                  const Sampling& sampling);
  /// Lists the `count` best, in order.
  void list_best(std::span<const float> logits, std::size_t count);
  /// Writes the chances into `scores_`, which may be the logits.
  void softmax(std::span<const float> logits, float temperature);
  /// Draws among the first candidates whose scores add up to `total`.
  Token draw_candidate(float total, double draw) const;
  /// Draws by the chances in `scores_`, among the likeliest that add up to `top_p`.
  Token draw_from_nucleus(float top_p, const Draws& draws);

  kernels::Kernel<kernels::SoftmaxArgs> softmax_;
  std::vector<float> scores_;
  std::vector<float> blocks_;  // a maximum or a sum for each block of scores
  std::vector<float> ranked_;
  std::vector<Candidate> candidates_;
};

}  // namespace junco::generate
