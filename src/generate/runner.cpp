#include "generate/runner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/check.hpp"
#include "ops/dispatch.hpp"

namespace junco::generate {
namespace {

/// More rows would take more memory, and make the products no faster.
constexpr std::size_t most_piece_tokens = 256;

/// A view of at most so many of the last rows, with those along the axis before the last.
Tensor last_rows(const Tensor& matrix, std::int64_t rows) {
  TensorType type = matrix.type();
  const int rank = type.shape.rank();
  if (rank < 2 || matrix.elements() == 0) return matrix;
  for (int axis = 0; axis < rank - 2; ++axis) type.shape[axis] = 1;
  type.shape[rank - 2] = std::min(rows, matrix.elements() / type.shape[rank - 1]);
  const auto* end = static_cast<const std::byte*>(matrix.data()) + matrix.bytes();
  const std::size_t bytes = type.bytes();
  return Tensor::view(std::move(type), end - bytes);
}

Tensor cast_copy(const Tensor& tensor, DType dtype) {
  return tensor.dtype() == dtype ? tensor.clone() : ops::evaluate(Cast{dtype}, {&tensor, 1})[0];
}

}  // namespace

Runner::Runner(const Network& network, const runtime::Interruption& interruption)
    : network_(network),
      interruption_(interruption),
      cache_(network.slots),
      body_{network.body, runtime::Executor(network.body.engine, nullptr, &interruption)},
      head_{network.head, runtime::Executor(network.head.engine, nullptr, &interruption)},
      takes_drafts_(network.has_independent_rows && network.body.rows == 0 && cache_.can_be_cut()) {
  for (const Stage& stage : network.prefills) {
    prefills_.push_back({stage, runtime::Executor(stage.engine, nullptr, &interruption)});
  }
}

Budget Runner::new_budget() const {
  return Budget(network_.body.engine->account(), 0, &interruption_.is_cancelled);
}

std::size_t Runner::shared_length(std::span<const Token> text) const {
  return std::ranges::mismatch(text, cache_.tokens()).in1 - text.begin();
}

std::size_t Runner::tokens_to_run(std::span<const Token> text) const {
  const std::size_t shared = shared_length(text);
  if (shared < text.size()) return text.size() - shared;
  return text.size() >= first_length_ && text.size() < first_length_ + logit_rows_ ? 0 : 1;
}

void Runner::cut(std::size_t length) {
  cache_.cut(length);
  const std::size_t end = std::max(cache_.tokens().size() + 1, first_length_);
  logit_rows_ = std::min(logit_rows_, end - first_length_);
}

std::span<const float> Runner::logits_after(std::span<const Token> text,
                                            std::span<const Token> draft) {
  const Budget budget = new_budget();
  budget.check_time();
  if (const std::size_t count = tokens_to_run(text); count > 0) {
    check(encoded_.output || !network_.encoder_output,
          "this decoder needs an encoder's output before any tokens");
    cut(text.size() - count);
    std::span<const Token> tokens = text.subspan(cache_.tokens().size());
    if (tokens.size() > 1) cache_.mark();
    cache_.reserve(std::ssize(text) + std::ssize(draft),
                   network_.context_length.value_or(INT32_MAX));
    tokens = run_first_pieces(tokens);
    if (draft.empty()) {
      run_piece(body_, tokens, 1);
    } else if (!run_with_draft(tokens, draft)) {
      return logits_after(text);
    }
  }
  const auto columns = static_cast<std::size_t>(network_.vocabulary_size);
  return logits_.values<float>().subspan((text.size() - first_length_) * columns, columns);
}

bool Runner::run_with_draft(std::span<const Token> tokens, std::span<const Token> draft) {
  with_draft_.assign(tokens.begin(), tokens.end());
  with_draft_.insert(with_draft_.end(), draft.begin(), draft.end());
  try {
    run_piece(body_, with_draft_, 1 + std::ssize(draft));
  } catch (const BadInput&) {
    return false;  // the draft may reach past a context that no file has stated
  }
  statistics_.drafted += std::ssize(draft);
  // Some models themselves keep only their last row's logits.
  takes_drafts_ = logit_rows_ > draft.size();
  return takes_drafts_;
}

std::span<const Token> Runner::run_first_pieces(std::span<const Token> tokens) {
  const bool takes_one = network_.body.rows == 1;
  while (tokens.size() > (takes_one ? 1 : most_piece_tokens)) {
    Part& part = takes_one ? prefill_for(std::ssize(tokens) - 1) : body_;
    const std::size_t pieces = (tokens.size() + most_piece_tokens - 1) / most_piece_tokens;
    const std::size_t count = takes_one ? std::min<std::size_t>(part.stage.rows, tokens.size() - 1)
                                        : tokens.size() / pieces;
    run_piece(part, tokens.first(count), 0);
    tokens = tokens.subspan(count);
  }
  return tokens;
}

Runner::Part& Runner::prefill_for(std::int64_t count) {
  // Padding is written to the cache too. A state would take it for text.
  const std::int64_t room = network_.context_length.value_or(0) - std::ssize(cache_.tokens());
  // One row alone takes as long as about so many in a prefill.
  constexpr std::int64_t rows_in_a_run = 8;
  Part* best = &body_;
  std::int64_t least_cost = count * rows_in_a_run;
  for (Part& prefill : prefills_) {
    const std::int64_t rows = prefill.stage.rows;
    if (rows > (cache_.can_be_cut() ? room : count)) break;
    const std::int64_t cost = (count + rows - 1) / rows * (rows + rows_in_a_run - 1);
    if (cost <= least_cost) {
      best = &prefill;
      least_cost = cost;
    }
  }
  return *best;
}

void Runner::run_stage(Part& part, const Piece& piece, const Encoded& encoded) {
  const Stage& stage = part.stage;
  part.inputs.resize(stage.feeds.size());
  for (std::size_t i = 0; i < stage.feeds.size(); ++i) {
    const auto [role, slot] = stage.feeds[i];
    const TensorType& type = stage.engine->inputs()[i].type;
    if (role == Role::slot) {
      part.inputs[i] = cache_[slot];
    } else if (role == Role::encoder_output) {
      part.inputs[i] = encoded.output;
    } else if (role == Role::encoder_mask) {
      part.inputs[i] = encoded.mask ? cast_copy(encoded.mask, type.dtype)
                                    : make_ones(type, encoded.output.shape()[1]);
    } else {
      part.inputs[i] = make_feed(role, type, piece);
    }
  }
  part.outputs.resize(stage.engine->outputs().size());
  for (std::size_t i = 0; i < stage.updates.size(); ++i) {
    const std::size_t slot = stage.updates[i];
    part.outputs[i] = network_.slots[slot].kind == Slot::Kind::rows ? cache_[slot] : Tensor();
  }
  part.executor.run_reusing(part.inputs, part.outputs);
  part.inputs.clear();  // they would keep a cache that has been outgrown
}

void Runner::run_head(std::span<const Tensor> hidden, std::int64_t rows) {
  head_.inputs.resize(hidden.size());
  for (std::size_t i = 0; i < hidden.size(); ++i) head_.inputs[i] = last_rows(hidden[i], rows);
  head_.executor.run_reusing(head_.inputs, head_.outputs);
  const Tensor& logits = head_.outputs[0];
  check<InvalidModel>(logits.elements() > 0 &&
                          logits.shape()[logits.shape().rank() - 1] == network_.vocabulary_size,
                      "the logits are {}, for a vocabulary of {}", logits.type(),
                      network_.vocabulary_size);
}

void Runner::run_piece(Part& part, std::span<const Token> tokens, std::int64_t wanted) {
  const std::vector<std::size_t>& updates = part.stage.updates;
  const std::int64_t rows = std::max(part.stage.rows, std::ssize(tokens));
  run_stage(part, {tokens, std::ssize(cache_.tokens()), rows}, encoded_);
  for (std::size_t i = 0; i < updates.size(); ++i) {
    const Slot& slot = network_.slots[updates[i]];
    if (slot.kind == Slot::Kind::rows && part.outputs[i].shape() != cache_[updates[i]].shape()) {
      fail<InvalidModel>("input \"{}\" is {}, but its update is {}", slot.name,
                         cache_[updates[i]].type(), part.outputs[i].type());
    }
  }
  if (wanted > 0) run_head(std::span(part.outputs).subspan(updates.size()), wanted);

  // Nothing fails from here on.
  for (std::size_t i = 0; i < updates.size(); ++i) {
    cache_[updates[i]] = std::exchange(part.outputs[i], {});
  }
  cache_.add(tokens);
  ++statistics_.runs;
  statistics_.rows += std::ssize(tokens);
  if (wanted == 0) return;
  std::swap(logits_, head_.outputs[0]);
  logit_rows_ = logits_.elements() / network_.vocabulary_size;
  first_length_ = cache_.tokens().size() + 1 - logit_rows_;
}

void Runner::set_encoder_output(const Tensor& output, const Tensor& mask) {
  const Budget budget = new_budget();
  Encoded encoded{cast_copy(output, network_.encoder_output->dtype), mask ? mask.clone() : mask};
  std::vector<Tensor> keys_and_values;
  if (network_.cross.engine) {
    Part cross{network_.cross, runtime::Executor(network_.cross.engine, nullptr, &interruption_)};
    run_stage(cross, {.tokens = {}, .past = 0, .rows = 1}, encoded);
    keys_and_values = std::move(cross.outputs);
  }
  cut(0);
  for (std::size_t i = 0; i < keys_and_values.size(); ++i) {
    cache_[network_.cross.updates[i]] = std::move(keys_and_values[i]);
  }
  encoded_ = std::move(encoded);
}

Generator::Statistics Runner::statistics() const {
  Generator::Statistics statistics = statistics_;
  statistics.cache_bytes = cache_.bytes();
  return statistics;
}

bool is_causal(const Network& network) {
  const runtime::Interruption interruption{.timeout_seconds = network.options.timeout_seconds};
  Runner runner(network, interruption);
  if (std::optional<TensorType> type = network.encoder_output) {
    for (int axis = 0; axis < type->shape.rank(); ++axis) {
      if (type->shape[axis] == Shape::unknown) type->shape[axis] = axis == 0 ? 1 : 2;
    }
    runner.set_encoder_output(Tensor(*type), {});
  }
  const auto size = static_cast<Token>(network.vocabulary_size);
  const std::vector<Token> text = {size / 3, size / 2, size / 5};
  const auto logits_in_runs_of = [&](std::size_t count) {
    runner.cut(0);
    std::span<const float> logits;
    for (std::size_t end = count; end <= text.size(); end += count) {
      logits = runner.logits_after(std::span(text).first(end));
    }
    return std::vector(logits.begin(), logits.end());
  };
  const std::vector<float> apart = logits_in_runs_of(1);
  std::vector<float> together;
  try {
    together = logits_in_runs_of(text.size());
  } catch (const BadInput&) {
    return false;  // the exporter has fixed a shape for one token
  }
  double error = 0;
  double scale = 0;
  for (std::size_t i = 0; i < apart.size(); ++i) {
    error += std::abs(apart[i] - together[i]);
    scale += std::abs(apart[i]);
  }
  constexpr double rounding = 1e-4;
  return error <= rounding * scale;
}

}  // namespace junco::generate
