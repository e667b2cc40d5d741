#include "commands/range_trial.hpp"

#include <fmt/core.h>

#include "input/inputs.hpp"
#include "io/text.hpp"
#include "junco/session.hpp"

namespace junco::cli {

void offer_ranges(const io::UnknownRange& problem, const ModelFile& file, InputArguments arguments,
                  const std::vector<Request>& requests, const Labeller& labeller) {
  std::string lines;
  for (const io::PixelRange& range : io::pixel_ranges) {
    arguments.preprocessing.range = &range;
    std::string line = fmt::format("\n--range {:9} {}", range.name, range.users);
    std::vector<Tensor> inputs;
    try {
      inputs = InputReader(file, arguments).read(requests, Missing::is_an_error, keep_quiet);
    } catch (const BadInput&) {
      if (range.differs_by_channel()) continue;  // the input may be grey
      throw;
    }
    if (const auto best = labeller.best_of(Session(file.model()).run(inputs))) {
      line =
          fmt::format("{:54}class {:<4} {:8.4f}  {}", line, best->index, best->score, best->name);
    }
    lines += io::trimmed(line);
  }
  throw Error(problem.what() + lines);
}

}  // namespace junco::cli
