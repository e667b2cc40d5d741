#pragma once

// Nothing here is deprecated, but programs use these for their own code too.
#define ARMNN_NO_DEPRECATE_WARN_BEGIN \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wdeprecated-declarations\"")
#define ARMNN_NO_DEPRECATE_WARN_END _Pragma("GCC diagnostic pop")
#define ARMNN_DEPRECATED [[deprecated]]
#define ARMNN_DEPRECATED_MSG(message) [[deprecated(message)]]
#define ARMNN_DEPRECATED_MSG_REMOVAL_DATE(message, release) [[deprecated(message)]]
#define ARMNN_DEPRECATED_MSG_CHANGE_DATE(message, release) [[deprecated(message)]]
#define ARMNN_DEPRECATED_ENUM [[deprecated]]
#define ARMNN_DEPRECATED_ENUM_MSG(message) [[deprecated(message)]]
