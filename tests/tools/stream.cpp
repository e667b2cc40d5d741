#include <cstdio>
#include <cstring>
#include <exception>

#include "core/file.hpp"
#include "io/npz.hpp"
#include "junco/junco.hpp"

// stream MODEL IN.npz OUT.npz STEP...: runs one session on consecutive frames. IN holds the inputs
// of each run in turn, and OUT gets their outputs. A step is "run", "reset" or a signature's name.

namespace {

using namespace junco;

void stream(const std::vector<std::string>& arguments) {
  Model model = Model::load(arguments.at(0));
  const Tensor file = read_file(arguments.at(1));
  const std::vector<io::NamedTensor> given = io::read_npz(file.values<std::uint8_t>());
  std::size_t next = 0;
  std::vector<io::NamedTensor> results;
  Session session(model);
  for (const std::string& step : std::span(arguments).subspan(3)) {
    if (step == "reset") {
      session.reset();
    } else if (step != "run") {
      session.select(step);
      model = model.signature(step);
    } else {
      std::vector<Tensor> inputs(model.inputs().size());
      for (Tensor& input : inputs) input = given.at(next++).tensor;
      for (const Tensor& output : session.run(inputs))
        results.push_back({std::to_string(results.size()), output});
    }
  }
  io::write_npz(arguments.at(2), results);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 5) throw BadInput("usage: stream MODEL IN.npz OUT.npz STEP...");
    stream({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
