#include "backends/cpu/moves.hpp"

#include "kernels/copy.hpp"

namespace junco::backends::cpu {
namespace {

constexpr double cycles_per_byte = 0.1;
// A row of one repeated element is copied from a pattern of up to this size.
constexpr std::ptrdiff_t pattern_bytes = 512;

struct Piece {
  std::size_t move;
  std::int64_t begin;
  std::int64_t end;
};

struct MovesStep {
  kernels::Kernel<kernels::CopyArgs> copy;
  std::ptrdiff_t element_bytes;
  std::vector<Move> moves;
  std::vector<Piece> pieces;

  void operator()(const Task& task) const {
    const Piece& piece = pieces[task.index];
    const Move& move = moves[piece.move];
    move.nest.walk(piece.begin, piece.end,
                   [&](const Offsets& at, std::int64_t rows, std::int64_t count) {
                     std::byte* to = task.output() + move.start[0] + at[0];
                     const std::byte* from = task.input(move.input) + move.start[1] + at[1];
                     move_rows(move.nest, to, from, rows, count, task.scratch);
                   });
  }

  void move_rows(const Nest& nest, std::byte* to, const std::byte* from, std::int64_t rows,
                 std::int64_t count, std::byte* pattern) const {
    const Offsets& row_strides = nest.rows().strides;
    const Offsets& strides = nest.row().strides;
    const std::ptrdiff_t row_bytes = count * element_bytes;
    const bool is_dense = strides[0] == element_bytes;
    if (is_dense && strides[1] == element_bytes) {
      copy({from, row_strides[1], to, row_strides[0], rows, row_bytes});
    } else if (is_dense && strides[1] == 0 && row_strides[1] == 0) {
      const std::ptrdiff_t length = std::min(row_bytes, pattern_bytes);
      copy({from, 0, pattern, element_bytes, length / element_bytes, element_bytes});
      for (std::ptrdiff_t done = 0; done < row_bytes; done += length) {
        copy({pattern, 0, to + done, row_strides[0], rows, std::min(length, row_bytes - done)});
      }
    } else {
      for (std::int64_t row = 0; row < rows; ++row) {
        copy({from + row * row_strides[1], strides[1], to + row * row_strides[0], strides[0], count,
              element_bytes});
      }
    }
  }
};

}  // namespace

void lower_moves(Step step, std::vector<Move> moves, std::ptrdiff_t element_bytes,
                 Lowering& lowering) {
  std::vector<Piece> pieces;
  bool is_parallel = false;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const Split split =
        split_work(moves[i].nest.elements(), cycles_per_byte * static_cast<double>(element_bytes),
                   lowering.threads(), buffer_alignment);
    for (std::int64_t task = 0; task < split.tasks; ++task) {
      pieces.push_back({i, split.begin(task), split.end(task)});
    }
    is_parallel |= split.is_parallel;
  }
  const auto copy = lowering.find<kernels::CopyArgs>("chunks", DType::u8);
  const Split split{.tasks = std::ssize(pieces), .is_parallel = is_parallel};
  step.run = MovesStep{copy, element_bytes, std::move(moves), std::move(pieces)};
  step.scratch_bytes = pattern_bytes;
  lowering.emit(std::move(step), split, {copy.entry});
}

}  // namespace junco::backends::cpu
