#include "junco/generator.hpp"

#include <fmt/core.h>

#include "c/handles.hpp"

using namespace junco;
using namespace junco::c;

// NOLINTBEGIN(readability-identifier-naming): C's names
struct junco_decoder {
  Decoder decoder;
  std::string encoder_file = decoder.encoder_file().string();
};

struct junco_sampling {
  Sampling sampling;
};

struct junco_generator {
  Generator generator;
};
// NOLINTEND(readability-identifier-naming)

namespace {

std::span<const Token> list_of_tokens(const junco_token* tokens, std::size_t count) {
  return {count > 0 ? required(tokens, "tokens") : tokens, count};
}

void set_choice(Sampling& sampling, std::string_view key, std::string_view value) {
  if (key == "repetition_penalty") {
    sampling.repetition_penalty = parse_number<float>(key, value);
  } else if (key == "temperature") {
    sampling.temperature = parse_number<float>(key, value);
  } else if (key == "top_k") {
    sampling.top_k = parse_number(key, value);
  } else if (key == "top_p") {
    sampling.top_p = parse_number<float>(key, value);
  } else if (key == "seed") {
    sampling.seed = parse_number<std::uint64_t>(key, value);
  } else if (key == "drafts") {
    sampling.drafts = parse_number(key, value) != 0;
  } else {
    throw BadInput(fmt::format("sampling has no number \"{}\"", key));
  }
}

}  // namespace

junco_status junco_decoder_load(const char* path, const junco_options* options, const char* variant,
                                junco_decoder** decoder) {
  return attempt([&] {
    required(decoder, "the place for the decoder");
    *decoder = new junco_decoder{
        Decoder::load(required(path, "path"), or_defaults(options), variant ? variant : "")};
  });
}

void junco_decoder_destroy(junco_decoder* decoder) { delete decoder; }

size_t junco_decoder_vocabulary_size(const junco_decoder* decoder) {
  return decoder ? decoder->decoder.vocabulary_size() : 0;
}

size_t junco_decoder_context_length(const junco_decoder* decoder) {
  return decoder ? decoder->decoder.context_length().value_or(0) : 0;
}

int junco_decoder_needs_encoder(const junco_decoder* decoder) {
  return decoder && decoder->decoder.needs_encoder() ? 1 : 0;
}

const char* junco_decoder_encoder_file(const junco_decoder* decoder) {
  return decoder && !decoder->encoder_file.empty() ? decoder->encoder_file.c_str() : nullptr;
}

junco_token junco_decoder_start_token(const junco_decoder* decoder) {
  return decoder ? decoder->decoder.start_token().value_or(-1) : -1;
}

junco_status junco_sampling_create(const junco_decoder* decoder, junco_sampling** sampling) {
  return attempt([&] {
    required(sampling, "the place for the sampling");
    *sampling = new junco_sampling{decoder ? decoder->decoder.sampling() : Sampling()};
  });
}

junco_status junco_sampling_set(junco_sampling* sampling, const char* key, const char* value) {
  return attempt([&] {
    set_choice(required(sampling, "sampling")->sampling, required(key, "key"),
               required(value, "value"));
  });
}

junco_status junco_sampling_set_tokens(junco_sampling* sampling, const char* key,
                                       const junco_token* tokens, size_t count) {
  return attempt([&] {
    Sampling& fields = required(sampling, "sampling")->sampling;
    const std::string_view name = required(key, "key");
    if (name != "banned_tokens" && name != "stop_tokens") {
      throw BadInput(fmt::format("sampling has no list \"{}\"", name));
    }
    const std::span list = list_of_tokens(tokens, count);
    (name == "stop_tokens" ? fields.stop_tokens : fields.banned_tokens) =
        std::vector(list.begin(), list.end());
  });
}

void junco_sampling_destroy(junco_sampling* sampling) { delete sampling; }

junco_status junco_generator_create(const junco_decoder* decoder, junco_generator** generator) {
  return attempt([&] {
    required(generator, "the place for the generator");
    *generator = new junco_generator{Generator(required(decoder, "decoder")->decoder)};
  });
}

void junco_generator_destroy(junco_generator* generator) { delete generator; }

size_t junco_generator_length(const junco_generator* generator) {
  return generator ? generator->generator.tokens().size() : 0;
}

const junco_token* junco_generator_tokens(const junco_generator* generator) {
  return generator ? generator->generator.tokens().data() : nullptr;
}

junco_status junco_generator_append(junco_generator* generator, const junco_token* tokens,
                                    size_t count, const float** logits) {
  return attempt([&] {
    const std::span<const float> row =
        required(generator, "generator")->generator.append(list_of_tokens(tokens, count));
    if (logits != nullptr) *logits = row.data();
  });
}

junco_status junco_generator_rewind(junco_generator* generator, size_t length) {
  return attempt([&] { required(generator, "generator")->generator.rewind(length); });
}

junco_status junco_generator_set_tokens(junco_generator* generator, const junco_token* tokens,
                                        size_t count) {
  return attempt([&] {
    required(generator, "generator")->generator.set_tokens(list_of_tokens(tokens, count));
  });
}

junco_status junco_generator_set_encoder_output(junco_generator* generator,
                                                const junco_tensor* output,
                                                const junco_tensor* mask) {
  return attempt([&] {
    required(generator, "generator")
        ->generator.set_encoder_output(required(output, "output")->tensor,
                                       mask ? mask->tensor : Tensor());
  });
}

junco_status junco_generator_generate(junco_generator* generator, size_t max_tokens,
                                      const junco_sampling* sampling,
                                      int (*on_token)(junco_token token, void* context),
                                      void* context) {
  return attempt([&] {
    Generator& own = required(generator, "generator")->generator;
    own.generate(max_tokens, sampling ? sampling->sampling : own.decoder().sampling(),
                 [&](Token token) { return on_token == nullptr || on_token(token, context) != 0; });
  });
}

void junco_generator_cancel(junco_generator* generator) {
  if (generator != nullptr) generator->generator.cancel();
}

void junco_generator_resume(junco_generator* generator) {
  if (generator != nullptr) generator->generator.resume();
}
