#pragma once

#include "formats/emitter.hpp"

namespace junco::formats {

/// A short int64 list in the graph, such as a slice's bounds. With it a reader writes a format's
/// rule once, as a formula: that gives a constant if the lists are known when loading, and else
/// nodes, which planning folds. Arithmetic saturates, and a list of one entry broadcasts.
class IntList {
 public:
  /// Throws BadInput unless the value is a short list of plain integers.
  IntList(const Emitter& emitter, ir::ValueId value);
  IntList(const Emitter& emitter, const Ints& values);
  static IntList shape_of(const Emitter& emitter, ir::ValueId value);

  ir::ValueId id() const { return id_; }

  IntList operator+(const IntList& other) const;
  IntList operator-(const IntList& other) const;
  IntList operator*(const IntList& other) const;
  IntList operator+(std::int64_t number) const;
  IntList operator-() const;
  IntList min(const IntList& other) const;
  IntList max(const IntList& other) const;
  /// 1 for each negative entry, else 0.
  IntList is_negative() const;

  /// The first entries, as many as `other` has.
  IntList as_long_as(const IntList& other) const;
  /// The entries at `positions`, which may count from the end. Where a position is out of range,
  /// or is listed again later, the result is `fallback`'s entry.
  IntList at(const IntList& positions, const IntList& fallback) const;

 private:
  IntList apply(const Op& op, List<ir::ValueId> operands) const;
  IntList combine(BinaryKind kind, const IntList& other) const;
  IntList single(std::int64_t number) const;

  const Emitter* emitter_;
  ir::ValueId id_;
};

}  // namespace junco::formats
