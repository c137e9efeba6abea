/* The kernel for warps, and for sharpening. A block finds the points that its tile shows, develops
 * just the patch that they lie in, and interpolates there. If one patch cannot hold them all, it
 * takes as many as it needs. */
#pragma once

#include "develop.cuh"
#include "sampler.cuh"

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

/* The tile's pixels on their way out. The pitch keeps a transposed tile's conflicts few. */
template <int n_channels> struct alignas (16) Square {
  static constexpr int pitch = GG_SQUARE_SIDE + 4;
  float at[n_channels + 1][GG_SQUARE_SIDE][pitch];
};

/* A square's pixels on their way into the sums of a resize. */
template <int n_channels> struct ShrunkSquare {
  static constexpr int n_floats = SUM_FLOATS<n_channels>, batch_rows = 2 * GG_WARPS;
  __align__ (16) float pixels[GG_SQUARE_SIDE][GG_SQUARE_SIDE][n_floats];
  __align__ (16) float rows[batch_rows][GG_SQUARE_SIDE + 1][n_floats];
  Span spans[2][GG_SQUARE_SIDE + 1];
  int2 pieces[2]; /* across and down: how many sums, and the place of the first */

  static METHOD void
  add_up (Span span, const float *first, int step, float *total)
  {
    float one[n_floats], other[n_floats];

    load_sum<n_channels> (one, first + span.first * step);
    load_sum<n_channels> (other, first + span.last * step);
    FOR (c, n_floats)
      total[c] = span.first_weight * one[c] + span.last_weight * other[c];
#pragma unroll 4
    for (int i = span.first + 1; i < span.last; i++) {
      load_sum<n_channels> (one, first + i * step);
      FOR (c, n_floats)
        total[c] += one[c];
    }
  }

  /* Each sum of the square that begins at (x, y), first down and then across. */
  METHOD void
  shrink (const GgResizing &resizing, int x, int y, const float (*results)[n_floats])
  {
    float total[n_floats];

    FOR (i, N_POINTS)
      store_sum<n_channels> (pixels[WARP * N_POINTS + i][LANE], results[i]);
    if (WARP < 2) {
      Piece piece (WARP == 0 ? resizing.across : resizing.down, WARP == 0 ? x : y);
#pragma unroll 1
      for (int i = LANE; i < piece.n_sums; i += GG_LANES)
        spans[WARP][i] = piece.find_span (i);
      if (LANE == 0)
        pieces[WARP] = make_int2 (piece.n_sums, piece.find_first_place ());
    }
    __syncthreads ();
#pragma unroll 1
    for (int top = 0; top < pieces[1].x; top += batch_rows) {
      int n_rows = min (pieces[1].x - top, batch_rows), row = THREAD % batch_rows;

      if (top > 0)
        __syncthreads ();
#pragma unroll 1
      for (int j = GG_WARPS - 1 - WARP; j < n_rows; j += GG_WARPS) {
        add_up (spans[1][top + j], pixels[0][LANE], GG_SQUARE_SIDE * n_floats, total);
        store_sum<n_channels> (rows[j][LANE], total);
      }
      __syncthreads ();
#pragma unroll 1
      for (int k = THREAD / batch_rows; k < pieces[0].x && row < n_rows;
           k += GG_THREADS / batch_rows) {
        add_up (spans[0][k], rows[row][0], n_floats, total);
        store_sum<n_channels> (
            find_sum<n_channels> (resizing, blockIdx.z, pieces[0].y + k, pieces[1].y + top + row),
            total);
      }
    }
  }
};

/* What a block needs once it has a square's pixels. */
template <int n_channels> union SquareMemory {
  struct {
    Square<n_channels> square;
    Staging stagings[GG_WARPS];
  } whole;
  ShrunkSquare<n_channels> shrunk;
};

/* Square `number` of the block's row of them. */
GG_PIXEL View
find_square (Pass arg, int number)
{
  View view = find_view (arg, make_int2 (0, 0));

  view.x = arg->left + number * arg->block_step_x;
  return view;
}

/* For the whole block, which may still be reading what `memory` held before. */
template <int n_channels>
GG_PIXEL void
write_square (Pass arg, int number, const float (*results)[n_channels + 1], bool is_all_picture,
              SquareMemory<n_channels> &memory)
{
  int x = (arg.has (GG_TRANSPOSED) ? (int) blockIdx.y : number) * GG_SQUARE_SIDE;
  int y = (arg.has (GG_TRANSPOSED) ? number : (int) blockIdx.y) * GG_SQUARE_SIDE;
  Square<n_channels> &square = memory.whole.square;
  Tile turned = find_square (arg, number)
                    .place (GG_SQUARE_SIDE, GG_SQUARE_SIDE, 0, 0, square.at[0][0], square.pitch);

  __syncthreads ();
  if (arg.has (GG_RESIZED)) {
    memory.shrunk.shrink (arg->resizing, x, y, results);
    return;
  }
  FOR (i, N_POINTS)
    FOR (c, n_channels + 1)
      turned.find (LANE, WARP * N_POINTS + i)[c * GG_SQUARE_SIDE * square.pitch] = results[i][c];

  __syncthreads ();

  /* Each eight lanes have a pair of rows. */
  constexpr int n_lanes = GG_SQUARE_SIDE / 4;
  int left = 4 * (THREAD % n_lanes), top = 2 * (THREAD / n_lanes);
  Pixels<n_channels, 2> pixels;
  Pixels<1, 2> coverage;

  FOR (row, 2)
    FOR (c, n_channels)
      load_quad (pixels.at[c][row], &square.at[c][top + row][left]);
  if (!is_all_picture)
    FOR (row, 2) {
      load_quad (coverage.at[0][row], &square.at[n_channels][top + row][left]);
      FOR (i, 4) {
        float colour[n_channels];
        FOR (c, n_channels)
          colour[c] = pixels.at[c][row][i];
        divide_by_coverage<n_channels> (colour, coverage.at[0][row][i]);
        FOR (c, n_channels)
          pixels.at[c][row][i] = colour[c];
      }
    }
  RowWriter<n_lanes> (arg, &memory.whole.stagings[WARP], blockIdx.z, x, y + top, arg->width - x)
      .write (pixels, !is_all_picture, &coverage);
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
