// Cuts a lookup into blocks for the threads.
#include "ops/lookup/lookup.h"

#include <atomic>

#include "core/loop.h"
#include "ops/common/caches.h"
#include "ops/common/pieces.h"
#include "ops/lookup/block.h"

namespace jumar::ops {
namespace {

using Offsets = Loop<3>::Offsets;

/// About the size of L1. A strip is never narrower than a cache line, so a long axis gives a larger
/// one.
constexpr int64_t kStripBytes = 32 << 10;

/// The part of `whole` that starts `top` rows and `left` columns after the offsets `at`.
Block part_of(const Block& whole, const Offsets& at, const Piece& piece) {
  const auto offset = [&](int i, int64_t Steps::* view) {
    return at[i] + piece.top * whole.down.*view + piece.left * whole.across.*view;
  };
  Block block = whole;
  block.origin += offset(0, &Steps::origin) * whole.element_size;
  block.index += offset(1, &Steps::index) * size_of(whole.index_type);
  block.out += offset(2, &Steps::out) * whole.element_size;
  block.rows = piece.bottom - piece.top;
  block.columns = piece.width;
  return block;
}

bool by_rows(const Block& whole, const Loop<3>& rows) {
  const int64_t width = std::min(whole.columns, (64 << 10) / whole.element_size);
  std::atomic<bool> good = true;
  parallel_pieces(rows.count(), whole.columns, width, 2 * width * whole.element_size,
                  [&](const Piece& piece) {
                    rows.for_rows(piece.top, piece.bottom, [&](const Offsets& at, int64_t height) {
                      const Block block = part_of(whole, at, {0, height, piece.left, piece.width});
                      if (!(block.has_slices() ? copy_slices(block) : pick_elements(block)))
                        good = false;
                    });
                  });
  return good;
}

/// Along any axis but the last, each element comes from another cache line of the source. That is
/// cheap only if the lines are near, so a large source is taken a strip of columns at a time,
/// as long as each thread has room for one in some cache.
bool suits_strips(const Block& whole) {
  const int64_t per_line = kCacheLine / whole.element_size;
  const int64_t room = std::max(caches().level2, caches().last_level / thread_count());
  return whole.has_dense_columns() && whole.columns >= per_line &&
         whole.range.length * kCacheLine <= room &&
         whole.rows * per_line >= 2 * whole.range.length && whole.rows >= 8;
}

/// Whether a plane of the source stays in L2 as it is, beside the next. Rows that lie a large power
/// of two apart do so too, since the plane has no wide gaps.
bool fits_in_place(const Block& whole) {
  return whole.stride > 0 && whole.stride <= 2 * whole.columns &&
         whole.range.length * whole.stride * whole.element_size <= caches().level2 / 2;
}

bool by_strips(const Block& whole, const Loop<3>& planes) {
  const int64_t size = whole.element_size;
  const int64_t lines = std::max<int64_t>(1, kStripBytes / kCacheLine / whole.range.length);
  const int64_t width = std::min(whole.columns, lines * kCacheLine / size);
  const int64_t strips = ceil_div(whole.columns, width);
  // Where strips are few, threads share each one's rows, and all pack it.
  const int64_t most_parts =
      ceil_div(whole.rows, std::max(whole.range.length, grain_for(width * size)));
  const int64_t parts = std::min(most_parts, ceil_div(4 * thread_count(), planes.count() * strips));
  std::atomic<bool> good = true;
  parallel_for(planes.count() * strips * parts, grain_for(2 * whole.rows / parts * width * size),
               [&](int64_t begin, int64_t end) {
                 for (int64_t task = begin; task < end; ++task) {
                   const int64_t part = task % parts;
                   const int64_t left = task / parts % strips * width;
                   const Piece piece{whole.rows * part / parts, whole.rows * (part + 1) / parts,
                                     left, std::min(width, whole.columns - left)};
                   const Block block =
                       part_of(whole, planes.offsets_at(task / parts / strips), piece);
                   if (!pick_packed(block)) good = false;
                 }
               });
  return good;
}

}  // namespace

bool look_up(const Lookup& lookup) {
  const auto& [origin, stride, index, range, out] = lookup;
  if (out.empty()) return true;
  if (range.length == 0) return false;
  const Loop<3> loop(out.shape, {origin.strides, index.strides, out.strides});
  const Loop<3> rows = loop.outer();
  const auto steps = [](const Offsets& s) { return Steps{s[0], s[1], s[2]}; };
  Block whole{.origin = origin.data,
              .index = index.data,
              .out = out.data,
              .rows = rows.row_length(),
              .columns = loop.row_length(),
              .down = steps(rows.row_steps()),
              .across = steps(loop.row_steps()),
              .stride = stride,
              .range = range,
              .element_size = out.element_size(),
              .index_type = index.dtype,
              .footprint = 2 * out.bytes()};
  if (!suits_strips(whole)) return by_rows(whole, rows);
  if (!fits_in_place(whole)) return by_strips(whole, rows.outer());
  whole.next_plane = rows.outer().row_steps()[0];
  return by_rows(whole, rows);
}

}  // namespace jumar::ops
