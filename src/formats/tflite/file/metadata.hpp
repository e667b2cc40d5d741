#pragma once

#include "formats/tflite/file/file.hpp"
#include "junco/metadata.hpp"

namespace junco::formats::tflite {

/// A buffer that is damaged is left out, since the model runs without it.
Metadata metadata_of(const File& file);

}  // namespace junco::formats::tflite
