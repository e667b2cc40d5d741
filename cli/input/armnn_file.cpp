#include "input/armnn_file.hpp"

#include "io/input_file.hpp"
#include "io/text.hpp"
#include "junco/error.hpp"

#ifdef JUNCO_READS_ARMNN
#include "armnn/src/files/graph.hpp"
#endif

namespace junco::cli {

bool is_armnn_file(const std::filesystem::path& path) { return io::extension_of(path) == ".armnn"; }

Graph read_armnn_file(const std::filesystem::path& path, [[maybe_unused]] const Options& options) {
#ifdef JUNCO_READS_ARMNN
  const Tensor file = io::read_whole_file(path);
  try {
    return armnn::detail::files::read_graph(file.values<std::uint8_t>(), options);
  } catch (const InvalidModel& error) {
    throw InvalidModel(path.string() + ": " + error.what());
  } catch (const Unsupported& error) {
    throw Unsupported(path.string() + ": " + error.what());
  }
#else
  throw Unsupported(path.string() + ": .armnn files need a build with JUNCO_BUILD_COMPAT");
#endif
}

}  // namespace junco::cli
