#include "armnn/src/files/graph.hpp"

#include "armnn/src/files/read.hpp"
#include "armnn/src/lowering.hpp"
#include "armnn/src/program.hpp"

namespace armnn::detail::files {

junco::Graph read_graph(std::span<const std::uint8_t> file, const junco::Options& options) {
  try {
    std::vector<std::string> warnings;
    const INetworkPtr network = read_network(file);
    // The file does not say which options its author gave to Optimize.
    const ShapeRules lenient = {
        .infers = true,
        .ignores_ones = true,
        .is_for_reference = !options.backends.empty() && options.backends[0] == "reference"};
    junco::Graph graph = lower(Access::network_of(*network), lenient, warnings).graph;
    check(std::ssize(graph.nodes()) <= options.max_nodes,
          "the file unfolds to more than the limit of {} nodes; raise --max-nodes",
          options.max_nodes);
    return graph;
  } catch (const InvalidArgumentException& error) {
    throw junco::Unsupported(error.what());
  } catch (const Exception& error) {
    throw junco::InvalidModel(error.what());
  }
}

}  // namespace armnn::detail::files
