#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/audio.hpp"
#include "io/preprocess.hpp"
#include "io/table.hpp"
#include "junco/options.hpp"
#include "junco/plugin_loader.hpp"

// Each subcommand is a function here, a file in this folder, and a few lines in arguments.cpp.
// It reports failure by throwing.

namespace junco::cli {

/// What every subcommand takes.
struct ModelArguments {
  /// A model's file, or an ONNX test folder.
  std::string path;
  Options options;
  std::string signature;
  /// The files of the plug-ins, which have been loaded.
  std::vector<std::string> plugins;
};

struct InputArguments {
  /// Each is `[NAME=]FILE`.
  std::vector<std::string> files = {};
  /// Each is `[NAME=]N,N,...`; see input/shape_flags.hpp.
  std::vector<std::string> shapes = {};
  io::Preprocessing preprocessing = {};
  io::TableOptions table = {};
  io::SoundOptions sound = {};
  io::Limits limits = {};
  /// Whether the command takes several sets of inputs, in turn.
  bool takes_turns = false;
};

enum class Format { automatic, npz, npy, csv, jsonl };

/// For `--format`, and for the extension of `--output`.
const std::map<std::string, Format>& formats_by_name();

struct RunArguments {
  ModelArguments model;
  InputArguments inputs;
  std::string output;
  Format format = Format::automatic;
  std::string labels;
};

struct BenchArguments {
  ModelArguments model;
  InputArguments inputs;
  double seconds = 1;
  bool json = false;
};

struct ProfileArguments : BenchArguments {
  std::string trace;
  std::string html;
};

struct InspectArguments {
  ModelArguments model;
  InputArguments inputs;
  bool json = false;
  bool dot = false;
  bool fused = false;
};

struct VerifyArguments {
  ModelArguments model;
  InputArguments inputs;
  /// Each is `[NAME=]FILE`, for an output.
  std::vector<std::string> expected;
  double tolerance = 1e-4;
  /// What the two files that reproduce a difference are called, without their extensions.
  /// If it is empty, nothing is written.
  std::string save;
};

void run(const RunArguments& arguments);
void bench(const BenchArguments& arguments);
void profile(const ProfileArguments& arguments);
void inspect_model(const InspectArguments& arguments);
void verify(const VerifyArguments& arguments);
void list_devices(const std::vector<Plugin>& plugins);

}  // namespace junco::cli
