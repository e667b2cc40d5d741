// Reads a .armnn file, writes it again, and runs one that loads.

#include "fuzz/armnn_file.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  junco::test::runs_as_armnn({data, data + size});
  return 0;
}
