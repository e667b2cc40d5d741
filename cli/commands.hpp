#pragma once

#include <string>
#include <vector>

#include "io/preprocess.hpp"
#include "junco/options.hpp"

// Each subcommand is a function here, a file of its own, and a few lines in arguments.cpp.
// It reports failure by throwing.

namespace junco::cli {

/// What every subcommand takes.
struct ModelArguments {
  std::string path;
  Options options;
  std::string signature;
};

struct InputArguments {
  /// Each is `[NAME=]FILE`.
  std::vector<std::string> files;
  io::Preprocessing preprocessing;
};

struct RunArguments {
  ModelArguments model;
  InputArguments inputs;
  std::string output;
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
};

void run(const RunArguments& arguments);
void bench(const BenchArguments& arguments);
void profile(const ProfileArguments& arguments);

}  // namespace junco::cli
