#include "commands/timed_inputs.hpp"

#include <set>

#include "commands/run_folder.hpp"
#include "report/statistics.hpp"

namespace junco::cli {
namespace {

std::string shapes_key(const std::vector<Tensor>& inputs) {
  std::string key;
  for (const Tensor& input : inputs) key += to_string(input.shape());
  return key;
}

RunTime time_run(Session& session, const std::vector<Tensor>& inputs) {
  const Profile profile = session.profile(inputs);
  return {total_seconds(profile.runs), total_seconds(profile.binds),
          total_seconds(profile.compiles)};
}

}  // namespace

Turns inputs_for_timing(const ModelFile& file, const InputArguments& arguments,
                        std::span<const Destination> destinations) {
  const InputReader reader(file, arguments, io::Guessing::is_harmless);
  std::vector<std::vector<Request>> lists;
  std::vector<Request> all;
  for (const Request& request : reader.requests()) {
    std::error_code ignored;
    const bool is_folder = std::filesystem::is_directory(request.path, ignored);
    std::vector<Request>& list = lists.emplace_back();
    for (const auto& path :
         is_folder ? files_in(request.path, {file.path(), {}}) : Paths{request.path}) {
      all.push_back(list.emplace_back(Request{request.port, path.string()}));
    }
  }
  if (!destinations.empty()) check_destinations(destinations, file.files_with(all));
  return reader.read_turns(lists);
}

// A shape is new to a model only once: after its plan is dropped, the arena has still grown, and
// its program is still there. So each gives one sample, which is paired with a repeat straight
// after it.
FirstRuns time_first_runs(Session& session, const Turns& turns) {
  FirstRuns runs{.first = time_run(session, turns[0])};
  std::set<std::string> seen = {shapes_key(turns[0])};
  std::vector<double> fresh, repeated, extra, binding;
  NewShapes& shapes = runs.new_shapes;
  for (const std::vector<Tensor>& inputs : turns) {
    if (!seen.insert(shapes_key(inputs)).second) continue;
    const RunTime first = time_run(session, inputs);
    const RunTime again = time_run(session, inputs);
    fresh.push_back(first.whole);
    repeated.push_back(again.whole);
    extra.push_back(first.whole - again.whole);
    binding.push_back(first.binding);
    shapes.compiled += first.compiling > 0 ? 1 : 0;
    shapes.compiling += first.compiling;
  }
  shapes.count = fresh.size();
  if (fresh.empty()) return runs;
  shapes.fresh = median_of(fresh);
  shapes.repeated = median_of(repeated);
  shapes.extra = median_of(extra);
  shapes.binding = median_of(binding);
  return runs;
}

}  // namespace junco::cli
