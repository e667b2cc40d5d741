#include "inputs.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <variant>

#include <fmt/core.h>

#include "io/input_file.hpp"
#include "io/text.hpp"
#include "messages.hpp"
#include "random_input.hpp"

namespace junco::cli {
namespace {

using Ports = std::span<const Port>;
using Archive = std::vector<io::NamedTensor>;

struct Request {
  std::optional<std::size_t> port;
  std::string path;
};

// An array or image, and the file that it came from.
struct Source {
  std::string path;
  std::variant<Tensor, io::Image> content;
};

std::optional<std::size_t> find_port(Ports ports, std::string_view name) {
  auto port = std::ranges::find(ports, name, &Port::name);
  if (port == ports.end() && !name.empty()) port = std::ranges::find(ports, name, &Port::alias);
  if (port == ports.end()) return {};
  return port - ports.begin();
}

std::string list_names(Ports ports) {
  std::vector<std::string> names;
  for (const Port& port : ports) {
    names.push_back(port.name);
    if (!port.alias.empty() && port.alias != port.name) names.push_back(port.alias);
  }
  return io::quoted_list(names);
}

bool file_exists(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

// Names and paths may both hold '=', so the split is where an input and a file really exist.
Request parse_request(const std::string& text, Ports ports) {
  Request likeliest{{}, text};
  std::optional<std::string> unknown_name;
  for (std::size_t at = text.find('='); at != std::string::npos; at = text.find('=', at + 1)) {
    Request split{find_port(ports, text.substr(0, at)), text.substr(at + 1)};
    if (split.port && file_exists(split.path)) return split;
    if (split.port) likeliest = split;
    if (file_exists(split.path)) unknown_name = text.substr(0, at);
  }
  if (file_exists(text)) return {{}, text};
  if (unknown_name) {
    throw BadInput(fmt::format("--input {}: the model has no input \"{}\"; its inputs are {}", text,
                               *unknown_name, list_names(ports)));
  }
  return likeliest;
}

// NumPy names the arrays that it is given without a name arr_0, arr_1 and so on.
std::optional<std::size_t> port_for_key(Ports ports, const std::string& key) {
  if (const auto named = find_port(ports, key)) return named;
  for (std::size_t i = 0; i < ports.size(); ++i) {
    if (key == fmt::format("arr_{}", i)) return i;
  }
  return {};
}

// Matches the contents of files to a model's inputs.
class Binder {
 public:
  explicit Binder(Ports ports) : ports_(ports), sources_(ports.size()) {}

  void add(const Request& request) {
    const io::InputFile file = io::read_input_file(request.path);
    std::visit([&](const auto& content) { add(request, content); }, file);
  }

  /// A source for each input that has one.
  std::vector<std::optional<Source>> finish(Missing missing) {
    for (const Source& source : unnamed_) bind(first_free_port(source), source);
    std::vector<std::string> absent;
    for (std::size_t i = 0; i < ports_.size(); ++i) {
      if (!sources_[i]) absent.push_back(ports_[i].name);
    }
    if (!extra_.empty()) {
      throw BadInput(
          fmt::format("{}: the keys do not match the model's inputs; extra: {}; missing: {}",
                      extra_path_, io::quoted_list(extra_), io::quoted_list(absent)));
    }
    if (!absent.empty() && missing == Missing::is_an_error) {
      throw BadInput(fmt::format("the model's inputs are {}; missing: {}; add --input [NAME=]FILE",
                                 list_names(ports_), io::quoted_list(absent)));
    }
    return sources_;
  }

 private:
  template <class Content>
  void add(const Request& request, const Content& content) {
    const Source source{request.path, content};
    request.port ? bind(*request.port, source) : unnamed_.push_back(source);
  }

  void add(const Request& request, const Archive& archive) {
    if (request.port) return add(request, pick(request.path, archive, ports_[*request.port].name));
    for (const auto& [key, array] : archive) {
      if (const auto port = port_for_key(ports_, key)) {
        bind(*port, {request.path, array});
      } else if (extra_.empty() || extra_path_ == request.path) {
        extra_path_ = request.path;
        extra_.push_back(key);
      }
    }
  }

  static Tensor pick(const std::string& path, const Archive& archive, const std::string& name) {
    std::vector<std::string> keys;
    for (const auto& [key, array] : archive) {
      if (key == name || archive.size() == 1) return array;
      keys.push_back(key);
    }
    throw BadInput(fmt::format("{}: expected a single array or the key \"{}\", found the keys {}",
                               path, name, io::quoted_list(keys)));
  }

  std::size_t first_free_port(const Source& source) const {
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      if (!sources_[i]) return i;
    }
    throw BadInput(fmt::format("{}: no input is left for this file; the model's inputs are {}",
                               source.path, list_names(ports_)));
  }

  void bind(std::size_t port, const Source& source) {
    if (const std::optional<Source>& earlier = sources_[port]) {
      throw BadInput(fmt::format("input \"{}\" is given twice, by {} and by {}", ports_[port].name,
                                 earlier->path, source.path));
    }
    sources_[port] = source;
  }

  Ports ports_;
  std::vector<std::optional<Source>> sources_;
  std::vector<Source> unnamed_;  // these take the inputs that are left, in order
  std::string extra_path_;       // the first archive with keys that match no input
  std::vector<std::string> extra_;
};

Tensor make_input(const Port& port, const std::optional<Source>& source,
                  const io::Preprocessing& preprocessing) {
  const std::string subject =
      fmt::format("input \"{}\"{}", port.name, source ? " from " + source->path : "");
  return about(subject, [&](io::Notices& notices) {
    if (!source) return random_input(port.type, notices);
    if (const auto* image = std::get_if<io::Image>(&source->content)) {
      return io::fit_image(*image, port.type, preprocessing, notices);
    }
    if (preprocessing != io::Preprocessing()) {
      notices.emplace_back("the flags for images do not apply to an array");
    }
    return io::fit_array(std::get<Tensor>(source->content), port.type, notices);
  });
}

}  // namespace

std::vector<Tensor> read_inputs(Ports ports, const InputArguments& arguments, Missing missing) {
  Binder binder(ports);
  for (const std::string& text : arguments.files) binder.add(parse_request(text, ports));
  const std::vector<std::optional<Source>> sources = binder.finish(missing);

  std::vector<Tensor> inputs;
  for (std::size_t i = 0; i < ports.size(); ++i) {
    inputs.push_back(make_input(ports[i], sources[i], arguments.preprocessing));
  }
  return inputs;
}

}  // namespace junco::cli
