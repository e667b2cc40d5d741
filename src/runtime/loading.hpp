#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/budget.hpp"
#include "core/check.hpp"
#include "core/mapped_file.hpp"
#include "formats/input_shapes.hpp"
#include "graph/ir.hpp"
#include "junco/options.hpp"
#include "kernels/simd/control.hpp"

namespace junco::runtime {

/// A model's file, for the scope in which it is loaded within the options' limits.
class Loading {
 public:
  /// Throws FileError.
  Loading(const std::filesystem::path& path, const Options& options);
  /// Copies the bytes.
  Loading(std::span<const std::byte> bytes, const Options& options);

  const Tensor& file() const { return mapped_ ? mapped_->bytes() : copy_; }
  /// A graph for each signature. Their constants may be views of `file()`, whose other bytes are
  /// then gone, so it serves only once.
  std::vector<ir::Graph> read();

  /// Calls `body`, names any file in its errors, and then lets the file go.
  template <class Body>
  auto finish_with(const Body& body) {
    try {
      auto result =
          mapped_ ? with_context<InvalidModel>([&] { return path_.string(); }, body) : body();
      input_shapes_.check_all_used();
      if (mapped_) mapped_->close();
      return result;
    } catch (const InvalidModel& error) {
      blame_input_shapes(error);
      throw;
    }
  }

 private:
  explicit Loading(const Options& options);
  /// Throws BadInput if the model was read with other shapes than its own.
  void blame_input_shapes(const InvalidModel& error) const;

  const Options& options_;
  std::shared_ptr<MemoryAccount> account_;
  Budget budget_;
  formats::InputShapes input_shapes_;
  kernels::FloatModeGuard float_mode_;
  std::filesystem::path path_;
  std::optional<MappedFile> mapped_;
  Tensor copy_;
};

}  // namespace junco::runtime
