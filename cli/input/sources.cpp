#include "input/sources.hpp"

#include <fmt/core.h>

#include "io/text.hpp"
#include "junco/error.hpp"
#include "suggestion.hpp"

namespace junco::cli {
namespace {

using Archive = std::vector<io::NamedTensor>;

// NumPy names the arrays that it is given without a name arr_0, arr_1 and so on.
std::optional<std::size_t> port_for_key(const Ports& ports, const std::string& key) {
  if (const auto named = ports.find(key)) return named;
  for (std::size_t i = 0; i < ports.all.size(); ++i) {
    if (key == fmt::format("arr_{}", i)) return i;
  }
  return {};
}

// Matches the contents of files to a model's ports.
class Binder {
 public:
  explicit Binder(const Ports& ports) : ports_(ports), sources_(ports.all.size()) {}

  void read(const Request& request, const io::Limits& limits) {
    const io::InputFile file = io::read_input_file(request.path, limits);
    std::visit([&](const auto& content) { add(request, content); }, file);
  }

  std::vector<std::optional<Source>> finish(bool needs_all) {
    for (const Source& source : unnamed_) bind(first_free_port(source), source);
    std::vector<std::string> absent;
    for (std::size_t i = 0; i < ports_.all.size(); ++i) {
      if (!sources_[i]) absent.push_back(ports_.all[i].name);
    }
    if (!extra_.empty()) {
      throw BadInput(
          fmt::format("{}: the keys do not match the model's {}s; extra: {}; missing: {}{}",
                      extra_path_, ports_.role, io::quoted_list(extra_), io::quoted_list(absent),
                      suggestion(extra_[0], absent)));
    }
    if (!absent.empty() && needs_all) {
      throw BadInput(fmt::format("{}; missing: {}; add --input [NAME=]FILE", ports_.listing(),
                                 io::quoted_list(absent)));
    }
    return sources_;
  }

 private:
  template <class Content>
  void add(const Request& request, const Content& content) {
    const Source source{request.path, content};
    request.port ? bind(*request.port, source) : unnamed_.push_back(source);
  }

  void add(const Request& request, const io::NamedTensor& array) {
    const bool names_port = !request.port && !array.name.empty();
    add({names_port ? ports_.find(array.name) : request.port, request.path}, array.tensor);
  }

  void add(const Request& request, const Archive& archive) {
    if (request.port)
      return add(request, pick(request.path, archive, ports_.all[*request.port].name));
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
    throw BadInput(fmt::format("{}: no {} is left for this file; {}", source.path, ports_.role,
                               ports_.listing()));
  }

  void bind(std::size_t port, const Source& source) {
    if (const std::optional<Source>& earlier = sources_[port]) {
      throw BadInput(fmt::format("{} \"{}\" is given twice, by {} and by {}", ports_.role,
                                 ports_.all[port].name, earlier->path, source.path));
    }
    sources_[port] = source;
  }

  Ports ports_;
  std::vector<std::optional<Source>> sources_;
  std::vector<Source> unnamed_;  // these take the ports that are left, in order
  std::string extra_path_;       // the first archive with keys that match no port
  std::vector<std::string> extra_;
};

}  // namespace

std::vector<std::optional<Source>> read_sources(const Ports& ports,
                                                const std::vector<Request>& requests,
                                                bool needs_all, const io::Limits& limits) {
  Binder binder(ports);
  for (const Request& request : requests) binder.read(request, limits);
  return binder.finish(needs_all);
}

}  // namespace junco::cli
