/* Interpolating at the points that a tile of a warp shows. The block develops just the patch that
 * they lie in. If one patch cannot hold them all, it takes as many as it needs. */
#pragma once

#include "patch.cuh"
#include "warp.h"

/* A lane has a column of the tile, and a warp this many rows. */
constexpr int N_POINTS = GG_POINT_ROWS;

/* A whole number on top of the carrier. */
GG_PIXEL int
take_off_carrier (float value)
{
  return (int) (__float_as_uint (value) - CARRIER_BITS);
}

/* The two pixels of an axis that a point lies between. At an edge they are the last two, and one of
 * them has no weight. */
struct Axis {
  int size;

  METHOD float
  find_first (float point) const
  {
    return __fadd_rd (gg_px_clip (point, 0, (float) max (size - 2, 0)), CARRIER);
  }

  METHOD float2
  weigh (float point, float first) const
  {
    float distance = point - (first - CARRIER);
    return make_float2 (__saturatef (1 - fabsf (distance)),
                        size > 1 ? __saturatef (1 - fabsf (distance - 1)) : 0);
  }
};

/* The pixels at or before some points. */
struct Bounds {
  float left = INFINITY, top = INFINITY, right = -INFINITY, bottom = -INFINITY;

  METHOD void
  add (GgPoint point)
  {
    left = fminf (left, point.x), right = fmaxf (right, point.x);
    top = fminf (top, point.y), bottom = fmaxf (bottom, point.y);
  }

  /* Those of the whole block, which has no width if there are none. */
  METHOD GgRect
  merge (int4 *of_warps) const
  {
    auto floor = [] (float value) { return __float2int_rd (gg_px_clip (value, -1e6f, 1e6f)); };
    int4 least =
        make_int4 (find_least_in_warp (floor (left)), find_least_in_warp (floor (top)),
                   find_least_in_warp (-floor (right)), find_least_in_warp (-floor (bottom)));

    if (LANE == 0)
      of_warps[WARP] = least;
    __syncthreads ();
    FOR (warp, GG_WARPS)
      least = make_int4 (min (least.x, of_warps[warp].x), min (least.y, of_warps[warp].y),
                         min (least.z, of_warps[warp].z), min (least.w, of_warps[warp].w));
    return {least.x, least.y, max (1 - least.z - least.x, 0), max (1 - least.w - least.y, 0)};
  }
};

template <typename Patch, int side> struct Sampler {
  static constexpr int n_channels = Patch::n_channels;
  /* The channels times the share of the pixel that is picture, and then that. */
  using Result = float[n_channels + 1];
  Pass arg;
  Patch patch;
  int4 (*of_warps)[GG_WARPS];

  /* What a tile needs that reaches past the picture's edge, or over several patches. Few do, so it
   * is indexed in loops and lives in local memory. */
  struct Scattered {
    GgPoint points[N_POINTS];
    Result results[N_POINTS];
  };

  METHOD void
  interpolate (const float *corner, float2 columns, float2 rows, float *result) const
  {
    float weights[] = {columns.x * rows.x, columns.y * rows.x, columns.x * rows.y,
                       columns.y * rows.y};

    FOR (c, n_channels) {
      const float *at = corner + c * Patch::plane_floats;
      result[c] = weights[0] * at[0] + weights[1] * at[1] + weights[2] * at[side] +
                  weights[3] * at[side + 1];
    }
  }

  /* Of the pending points whose first row lies above `end`. */
  METHOD GgRect
  find_bounds (const Scattered &scattered, uint32_t pending, float end, int4 *room) const
  {
    Axis across = {arg->job.develop.width}, down = {arg->job.develop.height};
    Bounds bounds;

#pragma unroll 1
    for (; pending != 0; pending &= pending - 1) {
      GgPoint point = scattered.points[__ffs ((int) pending) - 1];
      GgPoint first = {across.find_first (point.x) - CARRIER, down.find_first (point.y) - CARRIER};
      if (first.y < end)
        bounds.add (first);
    }
    return bounds.merge (room);
  }

  /* Returns the points that are still pending. */
  METHOD uint32_t
  sample_scattered (Scattered &scattered, uint32_t pending, GgRect bounds, GgRect rect) const
  {
    Axis across = {arg->job.develop.width}, down = {arg->job.develop.height};

#pragma unroll 1
    for (uint32_t rest = pending; rest != 0; rest &= rest - 1) {
      int i = __ffs ((int) rest) - 1;
      GgPoint point = scattered.points[i];
      float left = across.find_first (point.x), top = down.find_first (point.y);
      int x = take_off_carrier (left), y = take_off_carrier (top);

      if ((uint32_t) (x - bounds.x) >= (uint32_t) bounds.width || y >= bounds.y + bounds.height)
        continue;
      float2 columns = across.weigh (point.x, left), rows = down.weigh (point.y, top);
      interpolate (patch.floats + (y - rect.y) * side + x - rect.x, columns, rows,
                   scattered.results[i]);
      scattered.results[i][n_channels] = (columns.x + columns.y) * (rows.x + rows.y);
      pending &= ~(1u << i);
    }
    return pending;
  }

  /* True if every pixel is all picture. */
  METHOD bool
  run (const GgPoint *points, Result *results) const
  {
    int width = arg->job.develop.width, height = arg->job.develop.height;
    int margin = arg.has (GG_SHARPENED), most = side - 1 - 2 * margin;
    Scattered scattered;
    uint32_t pending = 0;
    Bounds own;

    FOR (i, N_POINTS)
      own.add (points[i]);
    GgRect bounds = own.merge (of_warps[0]), rect;
    bool is_plain = min (bounds.x, bounds.y) >= 0 && max (bounds.width, bounds.height) <= most &&
                    bounds.x + bounds.width < width && bounds.y + bounds.height < height;

    if (!is_plain)
      FOR (i, N_POINTS) {
        GgPoint point = scattered.points[i] = points[i];
        pending |= (uint32_t) (fminf (point.x, point.y) > -1 && point.x < (float) width &&
                               point.y < (float) height)
                   << i;
        FOR (c, n_channels + 1)
          scattered.results[i][c] = 0;
      }
    for (bool is_last = false; !is_last;) {
      if (!is_plain &&
          (bounds = find_bounds (scattered, pending, INFINITY, of_warps[1])).width == 0)
        break;
      is_last = max (bounds.width, bounds.height) <= most;
      /* The topmost rows have a leftmost point, so each patch takes at least one. */
      if (!is_last) {
        bounds = find_bounds (scattered, pending, (float) (bounds.y + most), of_warps[0]);
        bounds.width = min (bounds.width, most);
      }
      rect = {max (bounds.x - margin, 0), max (bounds.y - margin, 0)};
      rect.width = (bounds.x + bounds.width + margin - rect.x + 4) & ~3;
      rect.height = (bounds.y + bounds.height + margin - rect.y + 4) & ~3;
      patch.fill (rect);
      if (!is_plain)
        pending = sample_scattered (scattered, pending, bounds, rect);
    }

    if (!is_plain) {
      FOR (i, N_POINTS)
        FOR (c, n_channels + 1)
          results[i][c] = scattered.results[i][c];
      return false;
    }
    const float *origin = patch.floats - (rect.y * side + rect.x);
    FOR (i, N_POINTS) {
      float left = __fadd_rd (points[i].x, CARRIER), top = __fadd_rd (points[i].y, CARRIER);
      float dx = points[i].x - (left - CARRIER), dy = points[i].y - (top - CARRIER);

      interpolate (origin + take_off_carrier (top) * side + take_off_carrier (left),
                   make_float2 (1 - dx, dx), make_float2 (1 - dy, dy), results[i]);
      results[i][n_channels] = 1;
    }
    return true;
  }
};

/* A whole number of up to 23 bits can be taken for a subnormal float as it is, and a GPU is no
 * slower with those. These weights of the pixels around a point bring it back into range. */
struct CornerWeights {
  static constexpr float gain = 0x1p100f, per_result = 0x1p49f; /* whole numbers */
  float at[4];

  /* `left` and `top` are the point's pixel, on top of the carrier. */
  METHOD
  CornerWeights (GgPoint point, float left, float top)
  {
    float dx = point.x - (left - CARRIER), lower = gain * (point.y - (top - CARRIER));

    at[3] = dx * lower, at[2] = lower - at[3];
    at[1] = dx * (gain - lower), at[0] = (gain - lower) - at[1];
  }

  template <typename Sample>
  METHOD float
  interpolate (Sample sample) const
  {
    return at[0] * __uint_as_float (sample (0, 0)) + at[1] * __uint_as_float (sample (1, 0)) +
           at[2] * __uint_as_float (sample (0, 1)) + at[3] * __uint_as_float (sample (1, 1));
  }
};
