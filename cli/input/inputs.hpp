#pragma once

#include <functional>
#include <span>
#include <vector>

#include "commands/commands.hpp"
#include "input/model_file.hpp"
#include "input/random_input.hpp"
#include "input/shape_flags.hpp"
#include "messages.hpp"

namespace junco::cli {

struct Source;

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
                           const Teller& teller = tell, const DefaultExtents& defaults = {}) const;
  /// A tensor for each input, in each turn. Those that no file gives are random. It prints what it
  /// converted for the first turn.
  std::vector<std::vector<Tensor>> read_turns(const std::vector<std::vector<Request>>& lists) const;

 private:
  struct Fitter;

  /// Without a source, it is random.
  Tensor make_input(std::size_t index, std::size_t turn, const Source* source, RandomInput& random,
                    const DefaultExtents& defaults, const Teller& teller) const;

  const ModelFile* file_ = nullptr;
  const InputArguments& arguments_;
  io::Guessing guessing_;
  std::vector<Port> ports_;
  std::vector<Shapes> shapes_;  // for each turn
};

}  // namespace junco::cli
