#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "junco/export.hpp"
#include "junco/ops/custom.hpp"
#include "junco/shape.hpp"

namespace junco {

/// Name the fields when you set them, as in `{.threads = 2}`.
struct Options {
  /// The most threads that one run uses. 0 means as many as the process may keep busy, less any
  /// slow cores that would add little.
  int threads = 0;
  /// In order of preference, from `backend_names()`. A node goes to the first that takes it, else
  /// to "cpu", else to "reference". With "reference" first, the graph is not rewritten.
  std::vector<std::string> backends = {"cpu"};
  /// Throw Unsupported if a node that does work at run time would go to a backend not named above.
  bool strict = false;
  /// Caps the instruction set. When empty, the environment variable JUNCO_ISA does, if it is set.
  std::string isa = {};
  /// "f16" and "bf16" trade accuracy for speed in float models, whose inputs and outputs keep their
  /// types. The cpu backend multiplies in any of `available_precisions()`, and the opencl backend
  /// stores weights and inner tensors in "f16".
  std::string precision = "f32";
  /// Where the opencl backend runs: a position in `opencl_devices()`, or a part of one's name. When
  /// empty, the environment variable JUNCO_DEVICE says, or else it is the first GPU if there is
  /// one.
  std::string device = {};
  /// How many plans a model keeps. There is one for each set of input shapes that it has seen, and
  /// one that is dropped is soon made again.
  int max_plans = 32;
  /// The most bytes that a model and its sessions hold in weights, tensors and scratch; past it,
  /// Unsupported is thrown. 0 means what the process may use, and that loading a file takes no
  /// more than 1 GiB and 256 times the file's size.
  std::size_t max_memory = 0;
  /// The most nodes that a file may unfold to.
  int max_nodes = 1'000'000;
  /// A load or a run that takes longer throws Cancelled. 0 means none.
  double timeout_seconds = 0;
  /// Operators that a model file uses and Junco lacks.
  std::vector<Custom> operators = {};
  /// Where an ONNX model's external data lies. By default, beside its file.
  std::filesystem::path data_folder = {};
  /// Shapes that replace those which a file declares for its inputs; all others follow from them.
  /// A key is an input's name or alias, alone or after `SIGNATURE/`. An extent may be
  /// `Shape::unknown`.
  std::map<std::string, Shape> input_shapes = {};
  /// Fixes the numbers of a file's random operators that have no seed of their own. Without it,
  /// each Session draws other numbers.
  std::optional<std::uint64_t> seed = {};
};

JUNCO_API std::vector<std::string> backend_names();

/// The instruction sets that this machine can run, the default one last.
JUNCO_API std::vector<std::string> available_isas();

/// The precisions that this machine has instructions for, with `Options::isa` at `isa`.
JUNCO_API std::vector<std::string> available_precisions(const std::string& isa = {});

/// Such as "0.1.0".
JUNCO_API std::string version();

}  // namespace junco
