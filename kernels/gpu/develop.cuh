/* The kernel for all jobs without a warp: a source's tile goes to a writer, or is resized. */
#pragma once

#include "resample.cuh"
#include "sharpen.cuh"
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

/* From the input's way round to the output's, or back. */
GG_PIXEL int2
orient (Pass arg, int x, int y)
{
  return arg.has (GG_TRANSPOSED) ? make_int2 (y, x) : make_int2 (x, y);
}

/* Of tile `number` in the block's row of them. The grid's rows are the input's, however the output
 * is turned, so that blocks which run together read together. */
GG_PIXEL View
find_view (Pass arg, int number, int2 offset)
{
  int2 steps = make_int2 (number, blockIdx.y);

  if (arg.has (GG_RESAMPLED)) {
    int2 block = orient (arg, number, blockIdx.y);
    steps = orient (arg, find_origin (arg->resampling.across, block.x),
                    find_origin (arg->resampling.down, block.y));
  }
  return {arg->left + steps.x * arg->block_step_x + offset.x,
          arg->top + steps.y * arg->block_step_y + offset.y, arg.has (GG_TRANSPOSED),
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

/* For tiles that overlap, as they resample or sharpen. Makes the warp's share of the block's
 * output. `develop (row)` gives two of the tile's `n_rows`, which are kept for as long as they are
 * needed. */
template <int n_channels, int n_rows, typename Develop>
GG_PIXEL void
resample_rows (Pass arg, int image, int2 block, Staging &staging, Develop develop)
{
  static_assert (sizeof (WarpRow<n_channels>) <= sizeof (Staging));
  const GgResampling &plan = arg->resampling;
  int x = block.x * plan.across.step, top = block.y * plan.down.step;
  int y = top + WARP * arg->rows_per_warp,
      end = min (min (y + arg->rows_per_warp, top + plan.down.step), arg->height);
  Resampler<n_channels, GG_LANES> resampler (arg, block, (WarpRow<n_channels> &) staging);
  RowWriter<GG_LANES> writer (arg, &staging, image, x, y, min (plan.across.step, arg->width - x));
  Pixels<n_channels, 2> kept = {};
  int kept_row = -2;
  auto keep = [&] (int row) {
    kept = develop (kept_row = row);
    apply_matrix (arg, kept);
  };

#pragma unroll 1
  for (; y < end; y += 2) {
    Pixels<n_channels, 2> pixels;
    Pixels<1, 2> coverage;

    if (arg.has (GG_SHARPENED)) {
#pragma unroll 1
      do {
        pixels = kept;
        keep (max (kept_row + 2, y - top));
      } while (kept_row == y - top);
      pixels = Sharpener (arg, find_view (arg, blockIdx.x, find_tile (arg)), n_rows)
                   .apply (y - top, pixels, kept);
    } else {
      pixels = resampler.make_rows (y, n_rows, [&] (int row, float weight, auto &sums) {
        if (kept_row != (row & -2))
          keep (row & -2);
        FOR (c, n_channels)
          FOR (i, 4)
            sums[c][i] += weight * (row % 2 == 0 ? kept.at[c][0][i] : kept.at[c][1][i]);
      });
    }
    FOR_EACH_PIXEL (row, i, 2)
      coverage.at[0][row][i] = resampler.is_picture (i, y + row);
    writer.write (pixels, has_bars (arg, block), &coverage);
    writer.advance (2);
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
  int2 block = orient (arg, blockIdx.x, blockIdx.y);
  int x = block.x * GG_TILE_WIDTH, y = block.y * n_rows + arg->first_row;
  int n_components = has_components ? arg->n_components : 1, top = WARP * warp_rows;
  Source source = {arg, floats};

  if (arg.has (GG_RESIZED))
    columns.find (arg->resizing.across, x);
  source.load (find_view (arg, blockIdx.x, find_tile (arg)), GG_TILE_WIDTH, n_rows);
#pragma unroll 1
  for (int component = 0; component < n_components; component++) {
    Target target = {(int) blockIdx.z * n_components + component, x, y + top, arg->width - x};

    if (arg.has (GG_RESAMPLED))
      resample_rows<Source::n_channels, n_rows> (
          arg, target.image, block, stagings[WARP],
          [&] (int row) { return source.template develop<2> (4 * LANE, row, component); });
    else
      make_rows<Writer, Source::n_channels, warp_rows> (
          arg, target, columns, stagings[WARP], [&] (int row) {
            return source.template develop<Writer::n_rows> (4 * LANE, top + row, component);
          });
  }
}
