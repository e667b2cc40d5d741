#pragma once

#include "graph/control.hpp"

namespace junco::test {

using ir::interpret;

}  // namespace junco::test
