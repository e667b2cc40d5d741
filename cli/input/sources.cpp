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
  Binder(const Ports& ports, bool takes_turns)
      : ports_(ports), takes_turns_(takes_turns), sources_(ports.all.size()) {}

  void read(std::span<const Request> list, const io::Limits& limits) {
    unnamed_.emplace_back();
    for (const Request& request : list) {
      const io::InputFile file = io::read_input_file(request.path, limits);
      std::visit([&](const auto& content) { add(request, content); }, file);
    }
    if (unnamed_.back().empty()) unnamed_.pop_back();
  }

  std::vector<std::vector<Source>> finish(bool needs_all) {
    bind_unnamed();
    std::vector<std::string> absent;
    for (std::size_t i = 0; i < ports_.all.size(); ++i) {
      if (sources_[i].empty()) absent.push_back(ports_.all[i].name);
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
    request.port ? bind(*request.port, source) : unnamed_.back().push_back(source);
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

  /// They take the ports that are left, in order, and then those ports again for the next turn.
  void bind_unnamed() {
    std::vector<std::size_t> left;
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      if (sources_[i].empty()) left.push_back(i);
    }
    if (unnamed_.size() > left.size() && (!takes_turns_ || left.empty())) {
      throw BadInput(fmt::format("{}: no {} is left for this file; {}",
                                 unnamed_[left.size()][0].path, ports_.role, ports_.listing()));
    }
    if (unnamed_.size() > left.size() && unnamed_.size() % left.size() != 0) {
      throw BadInput(fmt::format("each turn takes {} files without a name, but there are {}; {}",
                                 left.size(), unnamed_.size(), ports_.listing()));
    }
    for (std::size_t i = 0; i < unnamed_.size(); ++i) {
      for (const Source& source : unnamed_[i]) bind(left[i % left.size()], source);
    }
  }

  void bind(std::size_t port, const Source& source) {
    if (!takes_turns_ && !sources_[port].empty()) {
      throw BadInput(fmt::format("{} \"{}\" is given twice, by {} and by {}", ports_.role,
                                 ports_.all[port].name, sources_[port][0].path, source.path));
    }
    sources_[port].push_back(source);
  }

  Ports ports_;
  bool takes_turns_;
  std::vector<std::vector<Source>> sources_;  // by port
  std::vector<std::vector<Source>> unnamed_;  // by list
  std::string extra_path_;                    // the first archive with keys that match no port
  std::vector<std::string> extra_;
};

}  // namespace

std::vector<std::optional<Source>> read_sources(const Ports& ports,
                                                const std::vector<Request>& requests,
                                                bool needs_all, const io::Limits& limits) {
  Binder binder(ports, false);
  for (const Request& request : requests) binder.read({&request, 1}, limits);
  std::vector<std::optional<Source>> sources;
  for (const std::vector<Source>& of_port : binder.finish(needs_all)) {
    sources.push_back(of_port.empty() ? std::nullopt : std::optional(of_port[0]));
  }
  return sources;
}

std::vector<std::vector<Source>> read_sources_in_turn(
    const Ports& ports, const std::vector<std::vector<Request>>& lists, const io::Limits& limits) {
  Binder binder(ports, true);
  for (const std::vector<Request>& list : lists) binder.read(list, limits);
  return binder.finish(false);
}

}  // namespace junco::cli
