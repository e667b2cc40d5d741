#include <fmt/core.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "binding.hpp"
#include "junco/generator.hpp"

namespace junco::python {
namespace {

using GuardedGenerator = Guarded<Generator>;

/// From a list or an array of whole numbers, which may have a batch of one.
std::vector<Token> tokens_from(nb::handle value, const char* name) {
  Views views;
  views.add_input(value, {name, {DType::i64, Shape::unranked()}});
  const Shape& shape = views.tensors[0].shape();
  if (shape.rank() != 1 && (shape.rank() != 2 || shape[0] != 1)) {
    throw BadInput(
        fmt::format("{}: expected a list of tokens, got a shape of {}", name, to_string(shape)));
  }
  std::vector<Token> tokens;
  tokens.reserve(views.tensors[0].elements());
  for (const std::int64_t number : views.tensors[0].values<std::int64_t>()) {
    if (!std::in_range<Token>(number)) {
      throw BadInput(
          fmt::format("{}[{}] is {}, which is out of range", name, tokens.size(), number));
    }
    tokens.push_back(static_cast<Token>(number));
  }
  return tokens;
}

void make_sampling(Sampling* place, nb::handle banned_tokens, float repetition_penalty,
                   float temperature, int top_k, float top_p, std::optional<std::uint64_t> seed,
                   nb::handle stop_tokens, bool drafts) {
  new (place) Sampling{tokens_from(banned_tokens, "banned_tokens"),
                       repetition_penalty,
                       temperature,
                       top_k,
                       top_p,
                       seed,
                       tokens_from(stop_tokens, "stop_tokens"),
                       drafts};
}

nb::dict advised_sampling(const Decoder& decoder) {
  const Sampling& sampling = decoder.sampling();
  nb::dict fields;
  fields["banned_tokens"] = nb::tuple(nb::cast(sampling.banned_tokens));
  fields["repetition_penalty"] = sampling.repetition_penalty;
  fields["temperature"] = sampling.temperature;
  fields["top_k"] = sampling.top_k;
  fields["top_p"] = sampling.top_p;
  fields["stop_tokens"] = nb::tuple(nb::cast(sampling.stop_tokens));
  return fields;
}

Decoder load_decoder(nb::handle path, nb::handle options, nb::handle variant) {
  return without_gil([file = text_from(path), read = options_from(options),
                      name = text_from(variant)] { return Decoder::load(file, read, name); });
}

nb::object append_tokens(GuardedGenerator& self, nb::handle value) {
  const std::vector<Token> tokens = tokens_from(value, "tokens");
  return to_array(self.use([&](Generator& generator) {
    const std::span<const float> logits = generator.append(tokens);
    return Tensor::of<float>({std::ssize(logits)}, logits);
  }));
}

void give_encoder_output(GuardedGenerator& self, nb::handle output, nb::handle mask) {
  Views views;
  views.add_input(output, {"output", {DType::f32, Shape::unranked()}});
  if (mask.is_none()) {
    views.tensors.emplace_back();
  } else {
    views.add_input(mask, {"mask", {DType::i64, Shape::unranked()}});
  }
  self.use([&](Generator& generator) {
    generator.set_encoder_output(views.tensors[0], views.tensors[1]);
    return true;
  });
}

nb::tuple statistics_of(GuardedGenerator& self) {
  const auto [runs, rows, drafted, accepted, cache_bytes] = self.idle().statistics();
  return nb::make_tuple(runs, rows, drafted, accepted, cache_bytes);
}

}  // namespace

void bind_generating(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Sampling>(module, "Sampling")
      .def("__init__", make_sampling, "banned_tokens"_a, "repetition_penalty"_a, "temperature"_a,
           "top_k"_a, "top_p"_a, "seed"_a.none(), "stop_tokens"_a, "drafts"_a);
  nb::class_<Decoder>(module, "Decoder")
      .def_static("load", load_decoder)
      .def_static("select_files",
                  [](const std::vector<std::string>& paths, const std::string& variant) {
                    return Decoder::select_files(paths, variant);
                  })
      .def("vocabulary_size", &Decoder::vocabulary_size)
      .def("context_length", &Decoder::context_length)
      .def("sampling", advised_sampling)
      .def("needs_encoder", &Decoder::needs_encoder)
      .def("encoder_file",
           [](const Decoder& self) { return to_python(self.encoder_file().string()); })
      .def("start_token", &Decoder::start_token);
  nb::class_<GuardedGenerator>(module, "Generator")
      .def("__init__",
           [](GuardedGenerator* place, const Decoder& decoder) {
             new (place) GuardedGenerator(Generator(decoder));
           })
      .def("length", [](GuardedGenerator& self) { return self.idle().tokens().size(); })
      .def("tokens",
           [](GuardedGenerator& self) {
             const std::span<const Token> tokens = self.idle().tokens();
             return std::vector(tokens.begin(), tokens.end());
           })
      .def("append", append_tokens, "tokens"_a.none())
      .def("rewind", [](GuardedGenerator& self, std::size_t length) { self.idle().rewind(length); })
      .def(
          "set_tokens",
          [](GuardedGenerator& self, nb::handle value) {
            const std::vector<Token> tokens = tokens_from(value, "tokens");
            return self.idle().set_tokens(tokens);
          },
          "tokens"_a.none())
      .def("set_encoder_output", give_encoder_output, "output"_a.none(), "mask"_a.none())
      .def("next",
           [](GuardedGenerator& self, const Sampling& sampling) {
             return self.use([&](Generator& generator) { return generator.next(sampling); });
           })
      .def("generate",
           [](GuardedGenerator& self, std::size_t count, const Sampling& sampling) {
             return self.use(
                 [&](Generator& generator) { return generator.generate(count, sampling); });
           })
      .def("cancel", &GuardedGenerator::cancel)
      .def("resume", &GuardedGenerator::resume)
      .def("statistics", statistics_of);
}

}  // namespace junco::python
