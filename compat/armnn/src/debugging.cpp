#include "armnn/src/debugging.hpp"

#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "armnn/backends/ITensorHandle.hpp"
#include "armnn/src/json.hpp"
#include "armnn/src/types.hpp"

namespace armnn::detail {
namespace {

class TensorHandle final : public ITensorHandle {
 public:
  explicit TensorHandle(const junco::Tensor& tensor) : tensor_(tensor) {}

  TensorShape GetShape() const override { return to_armnn(tensor_.shape()); }
  TensorShape GetStrides() const override {
    TensorShape strides = GetShape();
    auto bytes = static_cast<unsigned int>(junco::size_of(tensor_.dtype()));
    for (unsigned int i = strides.GetNumDimensions(); i-- > 0;)
      bytes *= std::exchange(strides[i], bytes);
    return strides;
  }
  const void* Map(bool /*blocking*/) const override { return tensor_.data(); }
  void CopyOutTo(void* memory) const override {
    std::memcpy(memory, tensor_.data(), tensor_.bytes());
  }

 private:
  const junco::Tensor& tensor_;
};

void write_file(const Vertex& vertex, unsigned int slot, const std::string& json) {
  std::error_code ignored;  // the file then fails to open
  const auto folder =
      std::filesystem::temp_directory_path(ignored) / "ArmNNIntermediateLayerOutputs";
  std::filesystem::create_directories(folder, ignored);
  const auto path = folder / fmt::format("{}_{}_{}.json", vertex.guid, vertex.kind, slot);
  std::ofstream file(path);
  file << json << '\n';
  check<RuntimeException>(file.flush().good(), "cannot write {}", path.string());
}

}  // namespace

void show_results(const Compiled& network, junco::List<junco::Tensor> watched,
                  const DebugCallbackFunction& callback) {
  for (std::size_t i = 0; i < watched.size(); ++i) {
    const Vertex& vertex = network.vertices[network.watches[i].vertex];
    const unsigned int slot = network.watches[i].slot;
    if (callback) {
      TensorHandle handle(watched[i]);
      callback(vertex.guid, slot, &handle);
    } else if (network.debugs_to_files) {
      write_file(vertex, slot, result_json(vertex.guid, vertex.name, slot, watched[i]));
    } else {
      std::cout << result_json(vertex.guid, vertex.name, slot, watched[i]) << '\n';
    }
  }
}

}  // namespace armnn::detail
