#include "core/file_parts.hpp"

#include <algorithm>
#include <cstring>

#include "core/tensor.hpp"
#include "platform/platform.hpp"

namespace junco {
namespace {

void give_back(FileParts::Bytes bytes, const platform::FileMapping* mapping) {
  constexpr std::size_t worth_a_call = 32 << 10;
  if (bytes.size() < worth_a_call) return;
  mapping ? mapping->discard(std::as_bytes(bytes)) : platform::discard(std::as_bytes(bytes));
}

}  // namespace

struct FileParts::Part {
  Part(const FileParts& whole, Bytes own)
      : file(whole.file_), mapping(whole.mapping_), bytes(own) {}
  Part(const Part&) = delete;
  Part& operator=(const Part&) = delete;
  ~Part() {
    if (!overlaps) give_back(bytes, mapping);
  }

  Tensor file;
  const platform::FileMapping* mapping;
  Bytes bytes;
  bool overlaps = false;
};

void FileParts::sweep() {
  if (mapping_ != nullptr) mapping_->discard(mapping_->bytes());
  moved_since_sweep_ = 0;
}

FileParts::~FileParts() {
  if (!shared_.empty() || !moved_.empty()) sweep();
  Part* farthest = nullptr;  // of those before, the one that ends last
  const auto end_of = [](const Part& part) { return part.bytes.data() + part.bytes.size(); };
  for (const auto& [range, part] : shared_) {
    if (farthest != nullptr && range.first < end_of(*farthest)) {
      part->overlaps = farthest->overlaps = true;
    }
    if (farthest == nullptr || end_of(*part) > end_of(*farthest)) farthest = part.get();
  }
}

std::shared_ptr<const void> FileParts::share(Bytes bytes) {
  std::shared_ptr<Part>& part = shared_[{bytes.data(), bytes.size()}];
  if (!part) part = std::make_shared<Part>(*this, bytes);
  return part;
}

Tensor FileParts::move_out(Bytes bytes) {
  Tensor& copy = moved_[{bytes.data(), bytes.size()}];
  if (copy) return copy;
  copy = uninitialized_tensor({DType::u8, {std::ssize(bytes)}});
  constexpr std::size_t at_a_time = 4 * platform::huge_page_bytes;
  for (std::size_t done = 0; done < bytes.size(); done += at_a_time) {
    const Bytes piece = bytes.subspan(done, std::min(at_a_time, bytes.size() - done));
    std::memcpy(copy.mutable_values<std::uint8_t>().data() + done, piece.data(), piece.size());
    give_back(piece, mapping_);
  }
  moved_since_sweep_ += bytes.size();
  if (moved_since_sweep_ >= at_a_time) sweep();
  return copy;
}

}  // namespace junco
