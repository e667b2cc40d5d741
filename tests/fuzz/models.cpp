// Loads a TFLite, ONNX or saved model, and plans and runs one that loads.

#include <cstring>

#include "formats/saved_samples.hpp"
#include "fuzz/fuzzer.hpp"
#include "io/convert.hpp"

namespace junco::test {
namespace {

constexpr std::size_t most_input_bytes = 1 << 18;

/// Of 0, 1 and 2, which mostly make sense as indices and extents too.
Tensor input_for(TensorType type, std::int64_t open_extent) {
  if (!type.shape.has_rank()) type.shape = {Shape::unknown, Shape::unknown};
  for (int axis = 0; axis < type.shape.rank(); ++axis) {
    if (type.shape[axis] == Shape::unknown) type.shape[axis] = open_extent;
  }
  if (type.bytes() > most_input_bytes) throw Unsupported("too slow to run");
  std::vector<float> values(type.shape.elements());
  const std::size_t kinds = type.dtype == DType::boolean ? 2 : 3;
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<float>((i + open_extent) % kinds);
  }
  return io::cast(Tensor::of<float>(type.shape, values), type.dtype).reinterpret(type);
}

void run(const Model& model, std::int64_t open_extent) {
  std::vector<Tensor> inputs;
  for (const Port& port : model.inputs()) inputs.push_back(input_for(port.type, open_extent));
  Session session(model);
  session.run(inputs);
  if (model.has_state()) session.run(inputs);
}

void load_and_run(std::span<const std::byte> file) {
  // The choices depend on the file alone, so that a finding can be run again.
  const std::size_t hash =
      std::hash<std::string_view>()({reinterpret_cast<const char*>(file.data()), file.size()});
  Options options = tight_limits();
  options.operators = {
      {.op_name = sample_custom().op_name,
       .infer = [](List<TensorType> operands,
                   List<Attribute>) { return std::vector(operands.begin(), operands.end()); },
       .run =
           [](List<Tensor>, List<Tensor> results, List<Attribute>) {
             for (const Tensor& y : results) {
               if (y.bytes() > 0) std::memset(y.mutable_data(), 0, y.bytes());
             }
           }}};
  if (hash % 4 == 0) options.backends = {"reference"};
  static const std::vector<std::string> isas = available_isas();
  options.isa = isas[hash / 4 % isas.size()];
  const auto open_extent = static_cast<std::int64_t>(hash / 256 % 5);

  const Model model = Model::from_bytes(file, options);
  succeeds([&] { run(model, open_extent); });
  if (const auto names = model.signatures(); names.size() > 1) {
    run(model.signature(names.back()), open_extent);
  }
}

}  // namespace
}  // namespace junco::test

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  junco::test::succeeds([&] { junco::test::load_and_run(std::as_bytes(std::span(data, size))); });
  return 0;
}
