#include "runtime/loading.hpp"

#include "formats/read.hpp"
#include "runtime/options.hpp"

namespace junco::runtime {

Loading::Loading(const Options& options)
    : options_(options),
      account_(std::make_shared<MemoryAccount>(options.max_memory)),
      budget_(account_.get(), options.timeout_seconds),
      input_shapes_(options.input_shapes) {
  check_limits(options);
}

Loading::Loading(const std::filesystem::path& path, const Options& options) : Loading(options) {
  path_ = path;
  with_context([&] { return path.string(); }, [&] { mapped_.emplace(path); });
}

Loading::Loading(std::span<const std::byte> bytes, const Options& options) : Loading(options) {
  copy_ = Tensor::view({DType::u8, {std::ssize(bytes)}}, bytes.data()).clone();
}

std::vector<ir::Graph> Loading::read() {
  budget_.add_file(file().bytes());
  budget_.limit_nodes(options_.max_nodes);
  constexpr std::size_t least_parted_bytes = 8 << 20;  // a smaller file is not worth the calls
  FileParts parts(file(), mapped_ ? mapped_->mapping() : nullptr);
  auto graphs =
      formats::read_model({file(), options_.operators, path_, options_.data_folder, &input_shapes_,
                           options_.seed, file().bytes() >= least_parted_bytes ? &parts : nullptr});
  budget_.limit_nodes(0);
  return graphs;
}

void Loading::blame_input_shapes(const InvalidModel& error) const {
  const std::string used = input_shapes_.describe_used();
  check(used.empty(), "the model cannot take {}: {}", used, error.what());
}

}  // namespace junco::runtime
