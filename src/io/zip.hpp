#pragma once

#include <functional>
#include <span>
#include <string>

#include "io/bytes.hpp"
#include "io/limits.hpp"

namespace junco::io {

struct ZipMember {
  std::string name;
  std::string content;
};

bool is_zip(Bytes file);

/// Unpacks the files of an archive, in its order. Other bytes may come before the archive.
void for_each_member(Bytes file, const Limits& limits,
                     const std::function<void(const ZipMember&)>& take);

/// An archive without compression. Equal members give equal bytes.
std::string to_zip(std::span<const ZipMember> members);

}  // namespace junco::io
