#include "junco/generator.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <random>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "core/fork.hpp"
#include "core/type.hpp"
#include "generate/drafter.hpp"
#include "generate/runner.hpp"
#include "generate/sampler.hpp"
#include "kernels/simd/control.hpp"
#include "ops/dispatch.hpp"
#include "runtime/options.hpp"

namespace junco {

Decoder::Decoder(std::shared_ptr<const generate::Network> network) : network_(std::move(network)) {}

Decoder Decoder::load(const std::filesystem::path& path, const Options& options,
                      const std::string& variant) {
  auto network =
      std::make_shared<generate::Network>(generate::load_network(path, options, variant));
  // A folder's files may be for a larger vocabulary than the model's.
  Sampling& sampling = network->folder.config.sampling;
  for (std::vector<Token>* tokens : {&sampling.banned_tokens, &sampling.stop_tokens}) {
    std::erase_if(*tokens, [&](Token token) { return token >= network->vocabulary_size; });
  }
  if (network->may_lack_causal_mask && network->body.rows == 0) {
    const bool is_causal =
        with_context<InvalidModel>([&] { return network->folder.decoder.string(); },
                                   [&] { return generate::is_causal(*network); });
    if (!is_causal) network->body.rows = 1;
  }
  return Decoder(std::move(network));
}

std::vector<std::string> Decoder::select_files(List<std::string> paths,
                                               const std::string& variant) {
  return generate::select_files(paths, variant);
}

std::int64_t Decoder::vocabulary_size() const { return network_->vocabulary_size; }

std::optional<std::int64_t> Decoder::context_length() const { return network_->context_length; }

const Sampling& Decoder::sampling() const { return network_->folder.config.sampling; }

bool Decoder::needs_encoder() const { return network_->encoder_output.has_value(); }

const std::filesystem::path& Decoder::encoder_file() const { return network_->folder.encoder; }

std::optional<Token> Decoder::start_token() const { return network_->folder.config.start_token; }

/// Only `text` is the generator's meaning. The runner's cache may lag behind it or run ahead.
struct Generator::Parts {
  explicit Parts(Decoder shared) : decoder(std::move(shared)) {}

  Decoder decoder;
  const generate::Network& network = *decoder.network_;
  std::vector<Token> text = {};
  runtime::Interruption interruption{.timeout_seconds = network.options.timeout_seconds};
  generate::Runner runner{network, interruption};
  generate::Sampler sampler{runtime::isa_of(network.options)};
  generate::Drafter drafter = {};
  std::int64_t accepted = 0;
  std::size_t drafts_end = 0;  ///< the text's length if all of the last draft is right
  std::uint64_t own_seed = 0;
  std::optional<int> seeded_in = {};  ///< the `fork_generation` in which it took that

  std::size_t room() const { return network.context_length.value_or(INT32_MAX) - text.size(); }

  void check_tokens(std::span<const Token> tokens, const char* what) const {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      check(tokens[i] >= 0 && tokens[i] < network.vocabulary_size,
            "{}[{}] is {}, which is out of range: the vocabulary has {} tokens", what, i, tokens[i],
            network.vocabulary_size);
    }
  }

  void check_length(std::size_t length) const {
    check(length > 0, "the text is empty, and a decoder needs a token to start from");
    check(length <= text.size() + room(),
          "a text of {} tokens is longer than the model's context of {}", length,
          text.size() + room());
  }

  void check_choices(const Sampling& sampling) const {
    generate::check_sampling(sampling);
    check_tokens(sampling.banned_tokens, "banned_tokens");
    check_tokens(sampling.stop_tokens, "stop_tokens");
  }

  /// With a seed it follows from the place in the text, however many tokens a run has checked.
  float draw(std::optional<std::uint64_t> seed, int index) {
    if (!seed && seeded_in != fork_generation()) {
      std::random_device device;
      own_seed = std::uint64_t{device()} << 32 | device();
      seeded_in = fork_generation();
    }
    const Noise noise{.seed = static_cast<std::int64_t>(seed ? *seed : own_seed++)};
    const std::array operands = {Tensor::of<std::int64_t>({1}, {index + 1}),
                                 Tensor::of<std::int64_t>({}, {std::ssize(text)})};
    return ops::evaluate(noise, operands)[0].values<float>()[index];
  }

  std::span<const float> logits_with_draft(std::size_t most_guesses) {
    using Clock = std::chrono::steady_clock;
    const std::span<const Token> draft = drafter.draft(text, most_guesses);
    const Clock::time_point start = Clock::now();
    const std::span<const float> logits = runner.logits_after(text, draft);
    drafter.observe_run(draft.size(), std::chrono::duration<double>(Clock::now() - start).count());
    drafts_end = text.size() + draft.size();
    return logits;
  }

  /// `wanted` tokens may follow, this one included.
  Token next(const Sampling& sampling, std::size_t wanted) {
    const bool drafts = sampling.drafts && runner.takes_drafts();
    const std::size_t to_run = runner.tokens_to_run(text);
    if (drafts) drafter.look_up(text);
    if (to_run > 0) drafts_end = 0;
    const std::span<const float> logits = drafts && to_run == 1
                                              ? logits_with_draft(std::min(wanted, room()) - 1)
                                              : runner.logits_after(text);
    const kernels::FloatModeGuard float_mode;
    const auto draws = [&](int index) { return draw(sampling.seed, index); };
    const Token token = sampler.choose(logits, text, sampling, draws);
    if (drafts) drafter.observe_token(text, token);
    text.push_back(token);
    if (text.size() <= drafts_end && runner.tokens_to_run(text) == 0) ++accepted;
    return token;
  }

  /// Calls `body`, which may lengthen the text. If it throws, the text is as it was.
  template <class Body>
  auto all_or_nothing(const Body& body) {
    const std::size_t length = text.size();
    try {
      return body();
    } catch (...) {
      text.resize(std::min(length, text.size()));
      throw;
    }
  }
};

Generator::Generator(const Decoder& decoder) {
  const Budget budget(decoder.network_->body.engine->account());
  parts_ = std::make_unique<Parts>(decoder);
}

Generator::Generator(const std::filesystem::path& path, const Options& options)
    : Generator(Decoder::load(path, options)) {}

Generator::Generator(Generator&& other) noexcept = default;
Generator& Generator::operator=(Generator&& other) noexcept = default;
Generator::~Generator() = default;

const Decoder& Generator::decoder() const { return parts_->decoder; }

std::span<const Token> Generator::tokens() const { return parts_->text; }

std::span<const float> Generator::append(List<Token> tokens) {
  std::vector<Token>& text = parts_->text;
  parts_->check_tokens(tokens, "tokens");
  parts_->check_length(text.size() + tokens.size());
  const std::vector<Token> copy(tokens.begin(), tokens.end());  // they may be the text's own
  return parts_->all_or_nothing([&] {
    text.insert(text.end(), copy.begin(), copy.end());
    return parts_->runner.logits_after(text);
  });
}

void Generator::rewind(std::size_t length) {
  check(length <= parts_->text.size(), "cannot rewind to {} tokens: the text has {}", length,
        parts_->text.size());
  const Budget budget(parts_->network.body.engine->account());
  parts_->runner.cut(length);
  parts_->text.resize(length);
}

std::size_t Generator::set_tokens(List<Token> tokens) {
  parts_->check_tokens(tokens, "tokens");
  if (!tokens.empty()) parts_->check_length(tokens.size());
  const auto shared = std::ranges::mismatch(tokens, parts_->text).in1 - tokens.begin();
  parts_->text = std::vector<Token>(tokens.begin(), tokens.end());
  return shared;
}

void Generator::set_encoder_output(const Tensor& output, const Tensor& mask) {
  const std::optional<TensorType>& port = parts_->network.encoder_output;
  check(port.has_value(), "this decoder takes no encoder's output");
  check(static_cast<bool>(output), "the encoder's output: expected {}, got no tensor", *port);
  const Shape& shape = output.shape();
  check(is_float(output.dtype()) && shape.rank() == 3 && shape[0] == 1 && output.elements() > 0 &&
            are_compatible(shape, port->shape),
        "the encoder's output: expected {} for a batch of one, got {}", *port, output.type());
  if (mask) {
    const Shape wanted = {1, shape[1]};
    check(mask.shape() == wanted && !mask.quantization(), "the encoder's mask: expected {}, got {}",
          wanted, mask.type());
  }
  parts_->runner.set_encoder_output(output, mask);
  parts_->text.clear();
}

Token Generator::next(const Sampling& sampling) {
  parts_->check_choices(sampling);
  parts_->check_length(parts_->text.size());
  parts_->check_length(parts_->text.size() + 1);
  return parts_->next(sampling, SIZE_MAX);
}

std::vector<Token> Generator::generate(std::size_t max_tokens, const Sampling& sampling,
                                       const std::function<bool(Token)>& on_token) {
  parts_->check_choices(sampling);
  return parts_->all_or_nothing([&] {
    std::vector<Token> tokens;
    for (bool goes_on = true; goes_on && tokens.size() < max_tokens && parts_->room() > 0;) {
      parts_->check_length(parts_->text.size());
      const Token token = tokens.emplace_back(parts_->next(sampling, max_tokens - tokens.size()));
      goes_on =
          (!on_token || on_token(token)) && std::ranges::count(sampling.stop_tokens, token) == 0;
    }
    return tokens;
  });
}

void Generator::cancel() noexcept { parts_->interruption.is_cancelled = true; }

void Generator::resume() noexcept { parts_->interruption.is_cancelled = false; }

Generator::Statistics Generator::statistics() const {
  Statistics statistics = parts_->runner.statistics();
  statistics.accepted = parts_->accepted;
  return statistics;
}

}  // namespace junco
