#pragma once

#include <functional>
#include <span>
#include <vector>

#include "commands/commands.hpp"
#include "input/model_file.hpp"
#include "messages.hpp"

namespace junco::cli {

/// What becomes of an input that no file gives.
enum class Missing { is_an_error, is_random };

/// Makes a model's inputs of files, and prints what it had to convert.
class InputReader {
 public:
  /// The arguments outlive the reader.
  InputReader(const ModelFile& file, const InputArguments& arguments,
              io::Guessing guessing = io::Guessing::misleads);
  /// For inputs that have no metadata.
  InputReader(std::span<const Port> ports, const InputArguments& arguments, io::Guessing guessing);

  /// What `--input` asks for; without that, the first set of a test folder.
  std::vector<Request> requests() const;
  /// A tensor for each input.
  std::vector<Tensor> read(const std::vector<Request>& requests, Missing missing,
                           const Teller& teller = tell) const;

 private:
  struct Fitter;

  const ModelFile* file_ = nullptr;
  const InputArguments& arguments_;
  io::Guessing guessing_;
  std::vector<Port> ports_;
};

}  // namespace junco::cli
