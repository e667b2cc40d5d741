#include "generate/config.hpp"

#include <nlohmann/json.hpp>

#include "core/check.hpp"
#include "core/file.hpp"
#include "generate/sampler.hpp"

namespace junco::generate {
namespace {

using Json = nlohmann::json;

/// Null if it is left out. The publishers' tools write `null` for that too.
const Json* field_of(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

const Json& section_of(const Json& object, const char* key) {
  static const Json nothing;
  const Json* section = field_of(object, key);
  return section != nullptr ? *section : nothing;
}

std::int32_t whole_number(const Json& value, const char* key, std::int32_t least) {
  check(value.is_number_integer() && value.get<double>() >= least, "\"{}\" must be {} or more", key,
        least);
  return static_cast<std::int32_t>(std::min<double>(value.get<double>(), INT32_MAX));
}

template <class Number>
void read_count(const Json& object, const char* key, Number& count, std::int32_t least = 1) {
  if (const Json* value = field_of(object, key)) count = whole_number(*value, key, least);
}

void read_real(const Json& object, const char* key, float& real) {
  const Json* value = field_of(object, key);
  if (value == nullptr) return;
  check(value->is_number(), "\"{}\" must be a number", key);
  real = value->get<float>();
}

/// One token or a list. Some files have -1 for none.
void read_tokens(const Json& object, const char* key, std::vector<Token>& tokens) {
  const Json* value = field_of(object, key);
  if (value == nullptr) return;
  tokens.clear();
  for (const Json& token : *value) tokens.push_back(whole_number(token, key, -1));
  std::erase(tokens, -1);
}

void read_special_tokens(const Json& object, Config& config) {
  read_tokens(object, "eos_token_id", config.sampling.stop_tokens);
  read_tokens(object, "suppress_tokens", config.sampling.banned_tokens);
  read_count(object, "decoder_start_token_id", config.start_token, 0);
}

void read_search(const Json& search, Sampling& sampling) {
  if (section_of(search, "do_sample") == true) {
    // What transformers takes for the two if they are left out.
    sampling.temperature = 1;
    sampling.top_k = 50;
    read_real(search, "temperature", sampling.temperature);
  } else if (field_of(search, "do_sample") != nullptr) {
    sampling.temperature = 0;
  }
  read_count(search, "top_k", sampling.top_k, 0);
  read_real(search, "top_p", sampling.top_p);
  read_real(search, "repetition_penalty", sampling.repetition_penalty);
  check_sampling(sampling);
}

void read_architecture(const Json& model, Config& config) {
  std::int64_t width = 0;
  std::int64_t heads = 0;
  for (const char* key : {"n_embd", "d_model", "hidden_size"}) read_count(model, key, width);
  for (const char* key : {"n_head", "decoder_attention_heads", "num_attention_heads"}) {
    read_count(model, key, heads);
  }
  if (width > 0 && heads > 0) config.head_size = width / heads;
  for (const char* key : {"d_kv", "head_dim"}) read_count(model, key, config.head_size);
  read_count(model, "vocab_size", config.vocabulary_size);
  // T5 has this key, but its positions are relative and have no end.
  if (field_of(model, "relative_attention_num_buckets") == nullptr) {
    read_count(model, "n_positions", config.context_length);
  }
  for (const char* key : {"max_position_embeddings", "max_target_positions"}) {
    read_count(model, key, config.context_length);
  }
  read_special_tokens(model, config);
}

void read_model_config(const Json& file, Config& config) {
  read_architecture(file, config);
  // Where a model of several parts describes its decoder.
  for (const char* key : {"decoder", "text_config"})
    read_architecture(section_of(file, key), config);
}

void read_generation_config(const Json& file, Config& config) {
  read_special_tokens(file, config);
  read_search(file, config.sampling);
}

void read_genai_config(const Json& file, Config& config) {
  const Json& model = section_of(file, "model");
  const Json& decoder = section_of(model, "decoder");
  if (const Json* name = field_of(decoder, "filename")) {
    check(name->is_string(), "\"filename\" must be a string");
    config.file_name = name->get<std::string>();
    const std::filesystem::path path = std::filesystem::path(config.file_name).lexically_normal();
    check(path.is_relative() && !path.empty() && *path.begin() != "..",
          "\"filename\" must lie within the folder, and is \"{}\"", config.file_name);
  }
  for (const char* side : {"inputs", "outputs"}) {
    for (const auto& port : section_of(decoder, side).items()) {
      if (port.value().is_string()) config.port_names[port.key()] = port.value().get<std::string>();
    }
  }
  read_count(decoder, "head_size", config.head_size);
  read_count(model, "vocab_size", config.vocabulary_size);
  read_count(model, "context_length", config.context_length);
  read_special_tokens(model, config);
  read_search(section_of(file, "search"), config.sampling);
}

void read_json(const std::filesystem::path& path, void (*read)(const Json&, Config&),
               Config& config) {
  std::error_code unseen;
  if (!std::filesystem::exists(path, unseen)) return;
  const Tensor file = read_file(path);
  const std::span bytes = file.values<std::uint8_t>();
  with_context<InvalidModel>([&] { return path.string(); },
                             [&] {
                               try {
                                 const Json json = Json::parse(bytes.begin(), bytes.end());
                                 check(json.is_object(), "expected a JSON object");
                                 read(json, config);
                               } catch (const Json::exception& error) {
                                 fail("expected JSON: {}", error.what());
                               }
                             });
}

}  // namespace

Config read_config(const std::filesystem::path& folder) {
  Config config;
  read_json(folder / "config.json", read_model_config, config);
  read_json(folder / "generation_config.json", read_generation_config, config);
  read_json(folder / "genai_config.json", read_genai_config, config);
  return config;
}

}  // namespace junco::generate
