#pragma once

#include <vector>

#include "armnn/src/files/graph.hpp"
#include "armnnDeserializer/IDeserializer.hpp"
#include "armnnSerializer/ISerializer.hpp"
#include "fuzz/fuzzer.hpp"

// What the fuzzer does with a .armnn file. A seeded test does the same in every build.

namespace junco::test {

/// Whether the file is read. Arm NN's exceptions are the right answer to bad input.
inline bool deserializes(const std::vector<std::uint8_t>& file) {
  armnn::INetworkPtr network(nullptr, nullptr);
  try {
    if (file.empty()) return false;
    network = armnnDeserializer::IDeserializer::Create()->CreateNetworkFromBinary(file);
  } catch (const armnn::ParseException&) {
    return false;
  }
  try {
    armnnSerializer::ISerializer::Create()->Serialize(*network);
  } catch (const armnn::Exception&) {  // such as for a cycle
  }
  return true;
}

/// Whether it also runs, on zeros. This goes the way of the junco command, which has limits.
inline bool runs_as_armnn(const std::vector<std::uint8_t>& file) {
  return deserializes(file) && succeeds([&] {
           const Options options = tight_limits();
           const Model model(armnn::detail::files::read_graph(file, options), options);
           std::vector<Tensor> inputs;
           for (const Port& port : model.inputs()) {
             if (port.type.bytes() > options.max_memory) throw Unsupported("too slow to run");
             inputs.emplace_back(port.type);
           }
           Session(model).run(inputs);
         });
}

}  // namespace junco::test
