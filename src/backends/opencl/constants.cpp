#include "backends/opencl/constants.hpp"

#include "core/weights.hpp"

namespace junco::backends::opencl {

DeviceBuffer Constants::get(const Tensor& tensor, const std::string& form,
                            const std::function<DeviceBuffer()>& make) {
  if (entries_.size() >= sweep_at_) {
    std::erase_if(entries_, [](const auto& entry) { return entry.second.expired(); });
    sweep_at_ = 2 * entries_.size() + 1;
  }
  std::weak_ptr<Entry>& known =
      entries_[{Weights::identity_of(tensor), to_string(tensor.type()) + form}];
  std::shared_ptr<Entry> entry = known.lock();
  if (!entry) {
    const std::shared_ptr<Weights> deferred = Weights::behind(tensor);
    entry = std::make_shared<Entry>(Entry{{}, deferred ? Tensor() : tensor, deferred});
    Weights::lend(tensor, [&] { entry->buffer = make(); });
    known = entry;
  }
  return {entry, entry->buffer.get()};
}

}  // namespace junco::backends::opencl
