/* The kernel for all jobs without a warp: a source's tile goes to a writer, or is shrunk. */
#pragma once

#include "shrink.cuh"
#include "sources.cuh"
#include "warp.h"
#include "write.cuh"

/* From the first of `tiles=` to the block's. */
GG_PIXEL int2
find_tile (Pass arg)
{
  const GgTiles &tiles = arg->job.geometry.tiles;

  if (blockIdx.z == 0)
    return make_int2 (0, 0);
  int row = (int) ((uint64_t) blockIdx.z * arg->tile_row_multiplier >> GG_TILE_ROW_SHIFT),
      column = (int) blockIdx.z - row * tiles.n_across;

  return make_int2 (min (column * tiles.step_x, tiles.last_x),
                    min (row * tiles.step_y, tiles.last_y));
}

/* The grid's rows are the input's, however the output is turned, so that blocks which run together
 * read together. */
GG_PIXEL View
find_view (Pass arg, int2 offset)
{
  return {arg->left + (int) blockIdx.x * arg->block_step_x + offset.x,
          arg->top + (int) blockIdx.y * arg->block_step_y + offset.y, arg.has (GG_TRANSPOSED),
          arg->mirror_x != 0, arg->mirror_y != 0};
}

/* Where a warp's first pixel goes, and how many columns there are from it on. */
struct Target {
  int image, x, y, n_columns;
};

/* Makes the `n_rows` of a warp. `develop (row)` gives each few of them. */
template <typename Writer, int n_channels, int n_rows, typename Develop>
GG_PIXEL void
make_rows (Pass arg, Target target, const Columns &columns, Staging &staging, Develop develop)
{
  int end = min (n_rows, arg->height - target.y);
  auto for_each = [&] (auto take) {
    int row = 0;
#pragma unroll 1
    do {
      Pixels<n_channels, Writer::n_rows> pixels = develop (row);

      if (!Writer::has_matrix)
        apply_matrix (arg, pixels);
      take (pixels);
    } while (n_rows > Writer::n_rows && (row += Writer::n_rows) < end);
  };

  if (end <= 0)
    return;
  if (arg.has (GG_RESIZED)) {
    Shrinker<n_channels> shrinker = {arg->resizing, columns, (float *) staging.words};

    shrinker.begin (target.image, target.y);
    for_each ([&] (const auto &pixels) { shrinker.add (pixels); });
    shrinker.end ();
  } else {
    RowWriter<GG_LANES> writer (arg, &staging, target.image, target.x, target.y, target.n_columns);

    for_each ([&] (auto &pixels) {
      Writer::write (writer, pixels);
      writer.advance (Writer::n_rows);
    });
  }
}

template <template <int, int> typename SourceOf, int n_rows, typename Writer,
          bool has_components = false>
GG_PIXEL void
develop_tile (Pass arg)
{
  using Source = SourceOf<GG_TILE_WIDTH, n_rows>;
  constexpr int warp_rows = n_rows / GG_WARPS;
  __shared__ __align__ (16) float floats[Source::n_floats];
  __shared__ Staging stagings[GG_WARPS];
  __shared__ Columns columns;
  int x = (arg.has (GG_TRANSPOSED) ? blockIdx.y : blockIdx.x) * GG_TILE_WIDTH;
  int y = (arg.has (GG_TRANSPOSED) ? blockIdx.x : blockIdx.y) * n_rows + arg->first_row;
  int n_components = has_components ? arg->n_components : 1, top = WARP * warp_rows;
  Source source = {arg, floats};

  if (arg.has (GG_RESIZED))
    columns.find (arg->resizing.across, x);
  source.load (find_view (arg, find_tile (arg)), GG_TILE_WIDTH, n_rows);
#pragma unroll 1
  for (int component = 0; component < n_components; component++) {
    Target target = {(int) blockIdx.z * n_components + component, x, y + top, arg->width - x};
    make_rows<Writer, Source::n_channels, warp_rows> (
        arg, target, columns, stagings[WARP], [&] (int row) {
          return source.template develop<Writer::n_rows> (4 * LANE, top + row, component);
        });
  }
}
