#pragma once

#include <DelegateOptions.hpp>
