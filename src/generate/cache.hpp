#pragma once

#include <vector>

#include "generate/network.hpp"

namespace junco::generate {

/// The tensors in a network's slots, and the tokens that they stand for. Rows past the last of
/// those hold old numbers or zeros, so a run may write there and still fail without harm.
class Cache {
 public:
  /// The slots outlive it.
  explicit Cache(const std::vector<Slot>& slots);

  Tensor& operator[](std::size_t slot) { return tensors_[slot]; }
  const std::vector<Token>& tokens() const { return tokens_; }
  std::size_t bytes() const;
  /// Whether `cut` always keeps as much as it is asked to.
  bool can_be_cut() const { return !has_state_; }

  /// Makes room for so many tokens, and some to spare within `most`.
  void reserve(std::int64_t length, std::int64_t most);
  /// For after a run has taken them. It cannot fail within the reserved length.
  void add(std::span<const Token> tokens);

  /// Keeps at most `length` tokens. A state cannot be cut, so one goes back to the last `mark`
  /// that is early enough, or else to the start.
  void cut(std::size_t length);
  void mark();

 private:
  const std::vector<Slot>& slots_;
  bool has_state_;
  std::vector<Tensor> tensors_;
  std::vector<Token> tokens_;
  std::int64_t capacity_ = 0;
  // No run writes to a state that it was given, so these share their elements.
  std::vector<Tensor> marked_;
  std::size_t marked_length_ = 0;
};

}  // namespace junco::generate
