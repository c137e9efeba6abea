/* The kernel for warps, and for sharpening. A block finds the points that its tile shows, develops
 * just the patch that they lie in, and interpolates there. If one patch cannot hold them all, it
 * takes as many as it needs. */
#pragma once

#include "develop.cuh"
#include "patch.cuh"
#include "square.cuh"

/* A lane has a column of the tile, and a warp this many rows. */
constexpr int N_POINTS = GG_SQUARE_SIDE / GG_WARPS;

GG_PIXEL_RARE GgPoint
warp_rarely (const GgGeometry *geometry, int column, int row)
{
  return gg_px_warp (geometry, column, row);
}

/* In developed pixels, for the lane's pixels from (x, y) down of the warped image. Returns a bit
 * for each that shows something. */
GG_PIXEL uint32_t
find_points (const GgArgument &arg, int binning, int x, int y, int2 tile, GgPoint *points)
{
  const GgGeometry &geometry = arg.job.geometry;
  int column = min (max (x, 0), geometry.width - 1) + tile.x / binning;
  auto find_row = [&] (int i) {
    return min (max (y + i, 0), geometry.height - 1) + tile.y / binning;
  };
  uint32_t shown = 0;

  if (geometry.warp == GG_WARP_NONE) {
    FOR (i, N_POINTS)
    points[i] = {(float) (geometry.crop_x / binning + column),
                 (float) (geometry.crop_y / binning + find_row (i))};
  } else if (binning == 1 && geometry.warp == GG_WARP_LENS) {
    float top = (float) (geometry.crop_y + tile.y + y);
    FOR (i, N_POINTS)
    points[i] = gg_px_distort (&geometry.lens, (float) (geometry.crop_x + column), top + i);
  } else if (binning == 1 && geometry.warp == GG_WARP_TABLE) {
    const float2 *first = (const float2 *) geometry.table + geometry.crop_x + column;
    FOR (i, N_POINTS)
    {
      float2 point =
          __ldg (first + (size_t) (geometry.crop_y + find_row (i)) * geometry.table_width);
      points[i] = {point.x, point.y};
    }
  } else {
    FOR (i, N_POINTS)
    {
      GgPoint point = warp_rarely (&geometry, column, find_row (i));
      points[i] = binning == 1 ? point : GgPoint{0.5f * point.x - 0.25f, 0.5f * point.y - 0.25f};
    }
  }

  float width = (float) arg.job.develop.width, height = (float) arg.job.develop.height;
  FOR (i, N_POINTS)
  if (points[i].x > -1 && points[i].y > -1 && points[i].x < width && points[i].y < height &&
      (uint32_t) (y + i) < (uint32_t) geometry.height)
    shown |= 1 << i;
  return (uint32_t) x < (uint32_t) geometry.width ? shown : 0;
}

/* The two pixels of an axis that a point lies between. At an edge they are the last two, and one of
 * them has no weight. */
struct Axis {
  float last_first, second_peak;

  METHOD explicit Axis (int size) : last_first ((float) max (size - 2, 0)), second_peak (size > 1)
  {
  }

  /* On top of the carrier, which saves converting it. */
  METHOD float
  find_first (float point) const
  {
    return __fadd_rd (gg_px_clip (point, 0, last_first), CARRIER);
  }

  static METHOD int
  to_integer (float first)
  {
    return (int) (__float_as_uint (first) - CARRIER_BITS);
  }

  METHOD float2
  weigh (float point, float first) const
  {
    float distance = point - (first - CARRIER);
    return make_float2 (__saturatef (1 - fabsf (distance)),
                        __saturatef (second_peak - fabsf (distance - 1)));
  }
};

/* The least of each of four numbers in the whole block. */
GG_PIXEL int4
find_least (int4 own, int4 *of_warps)
{
  own = make_int4 (find_least_in_warp (own.x), find_least_in_warp (own.y),
                   find_least_in_warp (own.z), find_least_in_warp (own.w));
  if (LANE == 0)
    of_warps[WARP] = own;
  __syncthreads ();
  FOR (warp, GG_WARPS)
  own = make_int4 (min (own.x, of_warps[warp].x), min (own.y, of_warps[warp].y),
                   min (own.z, of_warps[warp].z), min (own.w, of_warps[warp].w));
  return own;
}

template <typename Patch, int side> struct Sampler {
  static constexpr int n_channels = Patch::n_channels;
  const GgArgument &arg;
  Patch patch;
  int4 (*of_warps)[GG_WARPS];
  Axis across, down;
  GgPoint points[N_POINTS];
  uint32_t pending;
  float results[N_POINTS][n_channels + 1]; /* the channels times the coverage, and then that */

  /* Around the first pixels of the pending points that lie above `bottom`. Empty if there are none.
   */
  METHOD GgRect
  find_bounds (float bottom, int4 *room) const
  {
    float left = INFINITY, top = INFINITY, right = -INFINITY, lowest = -INFINITY;

    FOR (i, N_POINTS)
    if ((pending >> i & 1) && points[i].y < bottom) {
      left = fminf (left, points[i].x), right = fmaxf (right, points[i].x);
      top = fminf (top, points[i].y), lowest = fmaxf (lowest, points[i].y);
    }
    int4 own = make_int4 (Axis::to_integer (across.find_first (left)),
                          Axis::to_integer (down.find_first (top)),
                          -Axis::to_integer (across.find_first (right)),
                          -Axis::to_integer (down.find_first (lowest)));
    int4 least = find_least (left <= right ? own : make_int4 (1 << 20, 1 << 20, 0, 0), room);
    return {least.x, least.y, max (1 - least.z - least.x, 0), max (1 - least.w - least.y, 0)};
  }

  METHOD void
  sample (GgRect bounds, GgRect rect)
  {
    FOR (i, N_POINTS)
    {
      float left = across.find_first (points[i].x), top = down.find_first (points[i].y);
      int x = Axis::to_integer (left), y = Axis::to_integer (top);

      if (!(pending >> i & 1) || (uint32_t) (x - bounds.x) >= (uint32_t) bounds.width ||
          y >= bounds.y + bounds.height)
        continue;
      float2 columns = across.weigh (points[i].x, left), rows = down.weigh (points[i].y, top);
      float weights[] = {columns.x * rows.x, columns.y * rows.x, columns.x * rows.y,
                         columns.y * rows.y};
      const float *corner = patch.floats + (y - rect.y) * side + x - rect.x;

      FOR (c, n_channels)
      {
        const float *at = corner + c * Patch::plane_floats;
        results[i][c] = weights[0] * at[0] + weights[1] * at[1] + weights[2] * at[side] +
                        weights[3] * at[side + 1];
      }
      results[i][n_channels] = (columns.x + columns.y) * (rows.x + rows.y);
      pending &= ~(1u << i);
    }
  }

  METHOD void
  run ()
  {
    int margin = arg.job.develop.sharpen > 0, most = side - 1 - 2 * margin;

    for (bool is_last = false; !is_last;) {
      GgRect bounds = find_bounds (INFINITY, of_warps[0]);

      if (bounds.width == 0)
        return;
      is_last = bounds.width <= most && bounds.height <= most;
      /* The topmost rows have a leftmost point, so each patch takes at least one. */
      if (!is_last) {
        bounds =
            find_bounds (bounds.height <= most ? INFINITY : (float) (bounds.y + most), of_warps[1]);
        bounds.width = min (bounds.width, most);
      }
      int x = max (bounds.x - margin, 0), y = max (bounds.y - margin, 0);
      GgRect rect = {x, y, (bounds.x + bounds.width + margin - x + 4) & ~3,
                     (bounds.y + bounds.height + margin - y + 4) & ~3};

      patch.fill (rect);
      sample (bounds, rect);
    }
  }
};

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

template <template <int, int> typename SourceOf, int side>
GG_PIXEL void
warp_tile (const GgArgument &arg)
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
  int x = (arg.transpose ? blockIdx.y : blockIdx.x) * GG_SQUARE_SIDE;
  int y = (arg.transpose ? blockIdx.x : blockIdx.y) * GG_SQUARE_SIDE;
  View view = find_view (arg, make_int2 (0, 0));
  Sampler<TilePatch, side> sampler = {arg,
                                      {arg, shared.floats},
                                      of_warps,
                                      Axis (arg.job.develop.width),
                                      Axis (arg.job.develop.height)};

  sampler.pending = find_points (arg, TilePatch::Source::binning, view.x + LANE,
                                 view.y + WARP * N_POINTS, find_tile (arg), sampler.points);
  sampler.run ();

  Square<n_channels> &square = shared.out.square;
  Tile turned = view.place (GG_SQUARE_SIDE, GG_SQUARE_SIDE, 0, 0, square.at[0][0], square.pitch);
  __syncthreads ();
  FOR (i, N_POINTS)
  FOR (c, n_channels + 1)
  turned.find (LANE, WARP * N_POINTS + i)[c * GG_SQUARE_SIDE * square.pitch] =
      sampler.results[i][c];
  if (arg.resizing.sums != nullptr) {
    shrink_square (arg.resizing, x, y, square, shared.out.stagings[WARP], shared.out.spans,
                   shared.out.pieces);
    return;
  }
  __syncthreads ();

  int2 place = find_place_in_square ();
  Pixels<n_channels, 2> sums;
  Pixels<1, 2> coverage;
  FOR (row, 2)
  {
    FOR (c, n_channels)
    load_quad (sums.at[c][row], &square.at[c][place.y + row][place.x]);
    load_quad (coverage.at[0][row], &square.at[n_channels][place.y + row][place.x]);
  }
  write_square (arg, x, y, sums, coverage, shared.out.stagings[WARP]);
}
