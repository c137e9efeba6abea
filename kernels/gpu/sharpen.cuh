/* sharpen= on a tile's pixels in registers. The results lie a pixel further each way than the
 * pixels that a lane develops, so that it needs neighbours from one side alone. */
#pragma once

#include "block.cuh"
#include "filters.h"

/* Where the image ends along one axis of the tile. */
struct Edges {
  int first, last;

  /* The tile has `n_places` from pixel `start` on, of an image of that `size`. */
  static METHOD Edges
  find (int start, int n_places, int size, bool is_mirrored)
  {
    int first = is_mirrored ? start + n_places - size : -start;
    return {first, first + size - 1};
  }

  /* gg_px_blur_line at that place, with the image mirrored about its edges. */
  METHOD float
  blur (int place, float before, float centre, float after) const
  {
    auto weigh = [&] (int near, int far) {
      return place == near ? 0.0f : place == far ? 2.0f : 1.0f;
    };
    float to_before = weigh (first, last), to_after = weigh (last, first);

    return (4 - to_before - to_after) * centre + to_before * before + to_after * after;
  }
};

struct Sharpener {
  Pass arg;
  Edges across, down;

  METHOD
  Sharpener (Pass arg, View view, int n_rows) : arg (arg)
  {
    const GgDevelop &develop = arg->job.develop;
    int shift = arg->job.geometry.binning / 2;
    Edges columns = Edges::find (view.x >> shift, view.transpose ? n_rows : GG_TILE_WIDTH,
                                 develop.width, view.mirror_x);
    Edges rows = Edges::find (view.y >> shift, view.transpose ? GG_TILE_WIDTH : n_rows,
                              develop.height, view.mirror_y);

    across = view.transpose ? rows : columns;
    down = view.transpose ? columns : rows;
  }

  /* For the whole warp. `upper` has the tile's rows from `top` on, and `lower` the next two. */
  template <int n_channels>
  METHOD Pixels<n_channels, 2>
  apply (int top, const Pixels<n_channels, 2> &upper, const Pixels<n_channels, 2> &lower) const
  {
    Pixels<n_channels, 2> out;

    FOR (c, n_channels)
      FOR (y, 2) {
        auto find_row = [&] (int row) { return row < 2 ? upper.at[c][row] : lower.at[c][row - 2]; };
        const float *centres = find_row (y + 1);
        float blurred[6], next = __shfl_down_sync (~0u, centres[0], 1);

        FOR (x, 4)
          blurred[x] = down.blur (top + y + 1, find_row (y)[x], centres[x], find_row (y + 2)[x]);
        FOR (x, 2)
          blurred[4 + x] = __shfl_down_sync (~0u, blurred[x], 1);
        FOR (x, 4)
          out.at[c][y][x] = gg_px_clip (gg_px_sharpen (x < 3 ? centres[x + 1] : next,
                                                       across.blur (4 * LANE + x + 1, blurred[x],
                                                                    blurred[x + 1], blurred[x + 2]),
                                                       arg->job.develop.sharpen),
                                        arg->lowest, arg->highest);
      }
    return out;
  }
};
