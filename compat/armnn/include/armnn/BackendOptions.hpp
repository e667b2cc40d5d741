#pragma once

#include <cassert>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "armnn/BackendId.hpp"
#include "armnn/Exceptions.hpp"

namespace armnn {

/// Named values for one backend.
struct BackendOptions {
  /// Each `As` function throws InvalidArgumentException for a value of another type.
  class Var {
   public:
    explicit Var(bool value) : kind_(Kind::boolean), number_(value ? 1 : 0) {}
    explicit Var(int value) : kind_(Kind::integer), number_(value) {}
    explicit Var(unsigned int value) : kind_(Kind::unsigned_integer), number_(value) {}
    explicit Var(float value) : kind_(Kind::real), number_(value) {}
    explicit Var(const char* value) : kind_(Kind::text), text_(value) {}
    explicit Var(std::string value) : kind_(Kind::text), text_(std::move(value)) {}

    bool IsBool() const { return kind_ == Kind::boolean; }
    bool IsInt() const { return kind_ == Kind::integer; }
    bool IsUnsignedInt() const { return kind_ == Kind::unsigned_integer; }
    bool IsFloat() const { return kind_ == Kind::real; }
    bool IsString() const { return kind_ == Kind::text; }

    bool AsBool() const { return expect(Kind::boolean).number_ != 0; }
    int AsInt() const { return static_cast<int>(expect(Kind::integer).number_); }
    unsigned int AsUnsignedInt() const {
      return static_cast<unsigned int>(expect(Kind::unsigned_integer).number_);
    }
    float AsFloat() const { return static_cast<float>(expect(Kind::real).number_); }
    std::string AsString() const { return expect(Kind::text).text_; }
    std::string ToString() const;

    bool operator==(const Var& other) const {
      return kind_ == other.kind_ && number_ == other.number_ && text_ == other.text_;
    }

   private:
    enum class Kind { boolean, integer, unsigned_integer, real, text };
    const Var& expect(Kind kind) const;

    Kind kind_;
    double number_ = 0;
    std::string text_;
  };

  struct BackendOption {
    template <class T>
    BackendOption(std::string name, T value) : name_(std::move(name)), value_(std::move(value)) {}

    std::string GetName() const { return name_; }
    Var GetValue() const { return value_; }

   private:
    std::string name_;
    Var value_;
  };

  explicit BackendOptions(BackendId backend) : backend_(std::move(backend)) {}
  BackendOptions(BackendId backend, std::initializer_list<BackendOption> options)
      : backend_(std::move(backend)), options_(options) {}

  void AddOption(const BackendOption& option) { options_.push_back(option); }
  const BackendId& GetBackendId() const noexcept { return backend_; }
  std::size_t GetOptionCount() const noexcept { return options_.size(); }
  const BackendOption& GetOption(std::size_t index) const { return options_.at(index); }

 private:
  BackendId backend_;
  std::vector<BackendOption> options_;
};

using BackendCapabilities = BackendOptions;
using NetworkOptions = std::vector<BackendOptions>;
using ModelOptions = std::vector<BackendOptions>;

/// Calls `visit(name, value)` for each option of one backend.
template <class Visit>
void ParseOptions(const std::vector<BackendOptions>& groups, const BackendId& backend,
                  Visit visit) {
  for (const BackendOptions& group : groups) {
    for (std::size_t i = 0; group.GetBackendId() == backend && i < group.GetOptionCount(); ++i) {
      visit(group.GetOption(i).GetName(), group.GetOption(i).GetValue());
    }
  }
}

// Each gives `otherwise` for a value of another type.

inline bool ParseBooleanBackendOption(const BackendOptions::Var& value, bool otherwise) {
  return value.IsBool() ? value.AsBool() : otherwise;
}
inline int ParseIntBackendOption(const BackendOptions::Var& value, int otherwise) {
  return value.IsInt() ? value.AsInt() : otherwise;
}
inline std::string ParseStringBackendOption(const BackendOptions::Var& value,
                                            const std::string& otherwise) {
  return value.IsString() ? value.AsString() : otherwise;
}

}  // namespace armnn
