#pragma once

#include <armnn_delegate.hpp>
