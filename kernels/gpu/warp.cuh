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

/* In developed pixels, for the lane's pixels from (x, y) down of the warped image. Those beyond its
 * edges repeat the nearest. */
GG_PIXEL void
find_points (Pass arg, int binning, int x, int y, int2 tile, GgPoint *points)
{
  const GgGeometry &geometry = arg->job.geometry;
  int column = min (max (x, 0), geometry.width - 1) + tile.x / binning;
  auto find_row = [&] (int i) {
    return min (max (y + i, 0), geometry.height - 1) + tile.y / binning;
  };

  FOR (i, N_POINTS)
    points[i] = {(float) (geometry.crop_x / binning + column),
                 (float) (geometry.crop_y / binning + find_row (i))};
  if (binning == 1 && arg.has (GG_LENS)) {
    FOR (i, N_POINTS)
      points[i] = gg_px_distort (&geometry.lens, points[i].x, points[i].y);
  } else if (binning == 1 && arg.has (GG_TABLE)) {
    const float2 *first = (const float2 *) geometry.table +
                          (size_t) geometry.crop_y * geometry.table_width + geometry.crop_x +
                          column;
    FOR (i, N_POINTS) {
      float2 point = __ldg (first + (uint32_t) find_row (i) * (uint32_t) geometry.table_width);
      points[i] = {point.x, point.y};
    }
  } else if (arg.has (binning == 1 ? GG_OTHER_WARP : GG_ANY_WARP)) {
    FOR (i, N_POINTS) {
      GgPoint point = warp_rarely (&geometry, column, find_row (i));
      points[i] = binning == 1 ? point : GgPoint{0.5f * point.x - 0.25f, 0.5f * point.y - 0.25f};
    }
  }
  /* NaN lies outside. */
  FOR (i, N_POINTS)
    points[i] = {fmaxf (points[i].x, -1), fmaxf (points[i].y, -1)};
}

/* The tile's pixels on their way out. The pitch keeps a transposed tile's conflicts few. */
template <int n_channels> struct alignas (16) Square {
  static constexpr int pitch = GG_SQUARE_SIDE + 4;
  float at[n_channels + 1][GG_SQUARE_SIDE][pitch];
};

/* Each sum of the tile that begins at (x, y), first down and then across. */
template <int n_channels>
GG_PIXEL void
shrink_square (const GgResizing &resizing, int x, int y, const Square<n_channels> &square,
               Staging &staging, Span (*spans)[GG_SQUARE_SIDE + 1], int4 *pieces)
{
  float (*row)[GG_SQUARE_SIDE] = (float (*)[GG_SQUARE_SIDE]) staging.words;
  auto add_up = [] (Span span, float *total, auto at) {
    FOR (c, n_channels + 1)
      total[c] = span.first_weight * at (c, span.first) + span.last_weight * at (c, span.last);
#pragma unroll 1
    for (int i = span.first + 1; i < span.last; i++)
      FOR (c, n_channels + 1)
        total[c] += at (c, i);
  };

  if (WARP < 2) {
    Piece piece (WARP == 0 ? resizing.across : resizing.down, WARP == 0 ? x : y);
    for (int i = LANE; i < piece.n_sums; i += GG_LANES)
      spans[WARP][i] = piece.find_span (i);
    if (LANE == 0)
      pieces[WARP] = make_int4 (piece.n_sums, piece.find_first_place (), 0, 0);
  }
  __syncthreads ();
#pragma unroll 1
  for (int j = WARP; j < pieces[1].x; j += GG_WARPS) {
    float total[n_channels + 1];

    add_up (spans[1][j], total, [&] (int c, int i) { return square.at[c][i][LANE]; });
    __syncwarp ();
    FOR (c, n_channels + 1)
      row[c][LANE] = total[c];
    __syncwarp ();
    for (int k = LANE; k < pieces[0].x; k += GG_LANES) {
      add_up (spans[0][k], total, [&] (int c, int i) { return row[c][i]; });
      store_sum<n_channels> (
          find_sum<n_channels> (resizing, blockIdx.z, pieces[0].y + k, pieces[1].y + j), total);
    }
  }
}

/* A patch whose `side` is 44 has room for a tile that the warp shrinks by a quarter, or turns by 25
 * degrees. */
template <template <int, int> typename SourceOf, int side>
GG_PIXEL void
warp_tile (Pass arg)
{
  using TilePatch = Patch<SourceOf, side>;
  constexpr int n_channels = TilePatch::n_channels;
  __shared__ union {
    __align__ (16) float floats[TilePatch::n_floats];
    struct {
      Square<n_channels> square;
      Staging stagings[GG_WARPS];
      Span spans[2][GG_SQUARE_SIDE + 1];
      int4 pieces[2];
    } out;
  } shared;
  __shared__ int4 of_warps[2][GG_WARPS];
  int x = (arg.has (GG_TRANSPOSED) ? blockIdx.y : blockIdx.x) * GG_SQUARE_SIDE;
  int y = (arg.has (GG_TRANSPOSED) ? blockIdx.x : blockIdx.y) * GG_SQUARE_SIDE;
  View view = find_view (arg, make_int2 (0, 0));
  GgPoint points[N_POINTS];
  float results[N_POINTS][n_channels + 1];

  find_points (arg, TilePatch::Source::binning, view.x + LANE, view.y + WARP * N_POINTS,
               find_tile (arg), points);
  bool is_all_picture =
      Sampler<TilePatch, side>{arg, {arg, shared.floats}, of_warps}.run (points, results);

  Square<n_channels> &square = shared.out.square;
  Tile turned = view.place (GG_SQUARE_SIDE, GG_SQUARE_SIDE, 0, 0, square.at[0][0], square.pitch);
  __syncthreads ();
  FOR (i, N_POINTS)
    FOR (c, n_channels + 1)
      turned.find (LANE, WARP * N_POINTS + i)[c * GG_SQUARE_SIDE * square.pitch] = results[i][c];
  if (arg.has (GG_RESIZED)) {
    shrink_square (arg->resizing, x, y, square, shared.out.stagings[WARP], shared.out.spans,
                   shared.out.pieces);
    return;
  }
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
  RowWriter<n_lanes> (arg, shared.out.stagings[WARP], blockIdx.z, x, y + top, arg->width - x)
      .write (pixels, !is_all_picture, &coverage);
}
