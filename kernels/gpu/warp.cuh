/* The kernel for warps, and for sharpening before a resize. A block finds the points that
 * its tile shows, develops just the patch that they lie in, and interpolates there. If one patch
 * cannot hold them all, it takes as many as it needs. */
#pragma once

#include "sampler.cuh"
#include "square.cuh"

GG_PIXEL_RARE GgPoint
warp_rarely (const GgGeometry *geometry, int column, int row)
{
  return gg_px_warp (geometry, column, row);
}

GG_PIXEL const float2 *
find_in_table (const GgGeometry &geometry, int column, int row)
{
  return (const float2 *) geometry.table +
         ((uint32_t) (geometry.crop_y + row) * (uint32_t) geometry.table_width +
          (uint32_t) (geometry.crop_x + column));
}

/* In developed pixels, for `n_rows` from (x, y) down of the warped image, and likewise for more
 * columns that are `step` apart. Those beyond its edges repeat the nearest. They may be NaN. */
template <int n_columns, int n_rows>
GG_PIXEL void
find_points (Pass arg, int binning, int x, int y, int step, int2 tile, GgPoint *points)
{
  const GgGeometry &geometry = arg->job.geometry;
  auto find_each = [&] (auto find) {
    FOR (k, n_columns)
      FOR (i, n_rows)
        points[k * n_rows + i] =
            find (min (max (x + k * step, 0), geometry.width - 1) + tile.x / binning,
                  min (max (y + i, 0), geometry.height - 1) + tile.y / binning);
  };
  auto find_unwarped = [&] (int column, int row) {
    return GgPoint{(float) (geometry.crop_x / binning + column),
                   (float) (geometry.crop_y / binning + row)};
  };

  auto distort_each = [&] (bool is_rational) {
    find_each ([&] (int column, int row) {
      GgPoint point = find_unwarped (column, row);
      return gg_px_distort (&geometry.lens, is_rational, point.x, point.y);
    });
  };

  /* For a few points, the choice would cost more than the division. */
  if (binning == 1 && arg.has (GG_LENS) && n_columns > 1 && !gg_px_is_rational (&geometry.lens))
    distort_each (false);
  else if (binning == 1 && arg.has (GG_LENS))
    distort_each (true);
  else if (binning == 1 && arg.has (GG_TABLE))
    find_each ([&] (int column, int row) {
      float2 point = __ldcs (find_in_table (geometry, column, row));
      return GgPoint{point.x, point.y};
    });
  else if (n_columns > 1 && arg.has (GG_OTHER_WARP))
    find_each ([&] (int column, int row) {
      GgPoint point = find_unwarped (column, row);
      return gg_px_distort_fisheye (&geometry.lens, point.x, point.y);
    });
  else if (arg.has (binning == 1 ? GG_OTHER_WARP : GG_ANY_WARP))
    find_each ([&] (int column, int row) {
      GgPoint point = warp_rarely (&geometry, column, row);
      return binning == 1 ? point : GgPoint{0.5f * point.x - 0.25f, 0.5f * point.y - 0.25f};
    });
  else
    find_each (find_unwarped);
}

/* NaN lies outside. */
GG_PIXEL void
replace_nans (GgPoint *points)
{
  FOR (i, N_POINTS)
    points[i] = {fmaxf (points[i].x, -1), fmaxf (points[i].y, -1)};
}

/* True if every pixel is all picture. */
template <typename Patch, int side>
GG_PIXEL bool
sample_square (Pass arg, int number, float *floats, float (*results)[Patch::n_channels + 1])
{
  __shared__ int4 of_warps[2][GG_WARPS];
  View view = find_square (arg, number);
  GgPoint points[N_POINTS];

  find_points<1, N_POINTS> (arg, Patch::Source::binning, view.x + LANE, view.y + WARP * N_POINTS, 0,
                            find_tile (arg), points);
  replace_nans (points);
  return Sampler<Patch, side>{arg, {arg, floats}, of_warps}.run (points, results);
}

/* A patch whose `side` is 44 has room for a tile that the warp shrinks by a quarter, or turns by 25
 * degrees. */
template <template <int, int> typename SourceOf, int side>
GG_PIXEL void
warp_tile (Pass arg)
{
  using TilePatch = Patch<SourceOf, side>;
  __shared__ union {
    __align__ (16) float floats[TilePatch::n_floats];
    SquareMemory<TilePatch::n_channels> out;
  } shared;
  float results[N_POINTS][TilePatch::n_channels + 1];
  bool is_all_picture = sample_square<TilePatch, side> (arg, blockIdx.x, shared.floats, results);

  write_square (arg, blockIdx.x, results, is_all_picture, shared.out);
}
