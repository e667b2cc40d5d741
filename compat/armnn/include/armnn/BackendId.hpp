#pragma once

#include <memory>
#include <ostream>
#include <set>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

namespace armnn {

enum class Compute { Undefined, CpuRef, CpuAcc, GpuAcc };

constexpr const char* GetComputeDeviceAsCString(Compute compute) {
  switch (compute) {
    case Compute::CpuRef: return "CpuRef";
    case Compute::CpuAcc: return "CpuAcc";
    case Compute::GpuAcc: return "GpuAcc";
    default: return "Unknown";
  }
}

class BackendId final {
 public:
  BackendId(Compute compute = Compute::Undefined) : name_(GetComputeDeviceAsCString(compute)) {}
  BackendId(std::string name) : name_(std::move(name)) {}
  BackendId(const char* name) : name_(name) {}

  operator std::string() const { return name_; }
  const std::string& Get() const { return name_; }
  bool IsCpuRef() const { return *this == Compute::CpuRef; }
  bool IsCpuAcc() const { return *this == Compute::CpuAcc; }
  bool IsGpuAcc() const { return *this == Compute::GpuAcc; }
  bool IsUndefined() const { return *this == Compute::Undefined; }
  bool IsEmpty() const { return name_.empty(); }

  friend bool operator==(const BackendId& a, const BackendId& b) { return a.name_ == b.name_; }
  friend bool operator!=(const BackendId& a, const BackendId& b) { return a.name_ != b.name_; }
  friend bool operator<(const BackendId& a, const BackendId& b) { return a.name_ < b.name_; }

 private:
  std::string name_;
};

}  // namespace armnn

template <>
struct std::hash<armnn::BackendId> {
  std::size_t operator()(const armnn::BackendId& id) const noexcept {
    return std::hash<std::string>()(id.Get());
  }
};

namespace armnn {

using BackendIdVector = std::vector<BackendId>;
using BackendIdSet = std::unordered_set<BackendId>;

std::ostream& operator<<(std::ostream& stream, const BackendId& id);
std::ostream& operator<<(std::ostream& stream, Compute compute);
std::ostream& operator<<(std::ostream& stream, const std::vector<Compute>& computes);
std::ostream& operator<<(std::ostream& stream, const BackendIdVector& ids);
std::ostream& operator<<(std::ostream& stream, const BackendIdSet& ids);

}  // namespace armnn
