#pragma once

#include <stdexcept>

#include "junco/export.hpp"

namespace junco {

/// The base of everything that Junco throws, apart from std::bad_alloc. Messages say where and why.
class JUNCO_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file could not be read or written.
class JUNCO_API FileError : public Error {
 public:
  using Error::Error;
};

/// A model is damaged, or a graph breaks the rules of one of its operators.
class JUNCO_API InvalidModel : public Error {
 public:
  using Error::Error;
};

/// The request is valid, but Junco or this machine cannot do it, or it is past a limit.
class JUNCO_API Unsupported : public Error {
 public:
  using Error::Error;
};

/// A tensor, argument or option does not suit the call.
class JUNCO_API BadInput : public Error {
 public:
  using Error::Error;
};

/// A run was cancelled, or a run or a load took longer than its timeout.
class JUNCO_API Cancelled : public Error {
 public:
  using Error::Error;
};

}  // namespace junco
