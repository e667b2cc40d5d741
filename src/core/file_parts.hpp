#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <utility>

#include "core/mapped_file.hpp"

namespace junco {

/// Gives the memory of a model's file back to the system a tensor at a time, so that a load never
/// holds the file beside what it makes of it. The file may be mapped or a private copy. Bytes that
/// were given back may read as zeros, so a reader must take every tensor through here, and once
/// this is destroyed nothing may read the file but through those tensors.
class FileParts {
 public:
  using Bytes = std::span<const std::uint8_t>;

  /// `mapping` is null for a copy.
  FileParts(Tensor file, const platform::FileMapping* mapping)
      : file_(std::move(file)), mapping_(mapping) {}
  FileParts(const FileParts&) = delete;
  FileParts& operator=(const FileParts&) = delete;
  ~FileParts();

  /// The owner for a view of these bytes. They are given back when both it and this are gone.
  std::shared_ptr<const void> share(Bytes bytes);
  /// An aligned uint8 copy, the same for each call. The bytes are given back at once, so they must
  /// overlap nothing else that is read.
  Tensor move_out(Bytes bytes);

 private:
  struct Part;
  using Range = std::pair<const std::uint8_t*, std::size_t>;

  /// Gives back all of a mapped file. Reading a tensor's name brings back the pages around it.
  void sweep();

  Tensor file_;
  const platform::FileMapping* mapping_;
  std::map<Range, std::shared_ptr<Part>> shared_;
  std::map<Range, Tensor> moved_;
  std::size_t moved_since_sweep_ = 0;
};

}  // namespace junco
