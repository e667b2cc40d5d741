#pragma once

#include <vector>

#include "input/inputs.hpp"
#include "junco/session.hpp"
#include "report/first_runs.hpp"

// What `bench` and `profile` share. A *round* is one run of each turn.

namespace junco::cli {

/// A tensor for each input, in each turn.
using Turns = std::vector<std::vector<Tensor>>;

/// For each turn, from the flags. A folder stands for its files. Inputs that are not given are
/// random. Before it reads any, it checks the files that the command is to write.
Turns inputs_for_timing(const ModelFile& file, const InputArguments& arguments,
                        std::span<const Destination> destinations = {});

/// Runs the first round of a model that has never run.
FirstRuns time_first_runs(Session& session, const Turns& turns);

}  // namespace junco::cli
