/* Enlarging, and shrinking slightly, in the pass that develops the pixels. Blocks are placed in the
 * output, and each develops all that its part of that covers. All here is the output's way round.
 */
#pragma once

#include "block.cuh"

/* What an output pixel covers of one axis. A mean over a single pixel's length is linear
 * interpolation, so enlarging is no other case. */
struct Footprint {
  int first;
  float rest; /* of its length, past the first pixel: a whole number of the axis's units */

  /* The pixels of a bar repeat the nearest of the picture. */
  static METHOD Footprint
  find (const GgAxisResampling &axis, int place, int origin = 0)
  {
    int at = min (max (place - axis.offset, 0), axis.n_out - 1);
    int64_t start = (int64_t) (2 * at + 1) * axis.n_in - axis.length / 2;

    start = min (max (start, (int64_t) 0), axis.last_start);
    int first = (int) __umul64hi (start, axis.per_pixel);
    return {first - origin,
            (float) (int) ((uint32_t) start + axis.length - (uint32_t) (first + 1) * axis.pixel)};
  }

  METHOD float
  weigh_first (const GgAxisResampling &axis) const
  {
    return ((float) axis.length - rest) * axis.per_length;
  }

  /* Of the pixel that begins `skipped` units after the first one ends. */
  METHOD float
  weigh_later (const GgAxisResampling &axis, float skipped) const
  {
    return gg_px_clip (rest - skipped, 0, (float) axis.pixel) * axis.per_length;
  }
};

/* The first pixel that a block needs. */
GG_PIXEL int
find_origin (const GgAxisResampling &axis, int block)
{
  return Footprint::find (axis, block * axis.step).first;
}

/* Four columns for each lane of a warp, with gaps. */
template <int n_values> using WarpRow = float[n_values][4 * GG_LANES + 4];

/* Each `n_lanes` lanes make two rows of the block's output at a time, first down and then across. A
 * lane has four columns of the developed pixels, and then four of the output. */
template <int n_values, int n_lanes> struct Resampler {
  using Quads = float[n_values][4];
  const GgAxisResampling &across, &down;
  WarpRow<n_values> &row;
  int x, top; /* the lane's first column of the output, and the block's first developed row */
  Footprint columns[4];

  METHOD
  Resampler (Pass arg, int2 block, WarpRow<n_values> &row)
      : across (arg->resampling.across), down (arg->resampling.down), row (row),
        x (block.x * across.step + 4 * (LANE % n_lanes)), top (find_origin (down, block.y))
  {
    int left = find_origin (across, block.x);

    FOR (i, 4)
      columns[i] = Footprint::find (across, x + i, left);
  }

  /* Lanes past the block's last column make something of the last pixel. */
  METHOD void
  sum_across (const Quads &sums, Pixels<n_values, 2> &pixels) const
  {
    auto find = [&] (int i, int later) {
      return skip_gaps (4 * (LANE & -n_lanes) + min (columns[i].first + later, 4 * n_lanes - 1));
    };
    float longest =
        fmaxf (fmaxf (columns[0].rest, columns[1].rest), fmaxf (columns[2].rest, columns[3].rest));

    __syncwarp ();
    FOR (c, n_values)
      FOR (i, 4)
        row[c][skip_gaps (4 * LANE) + i] = sums[c][i];
    __syncwarp ();
    FOR (i, 4)
      FOR (c, n_values)
        pixels.at[c][1][i] = columns[i].weigh_first (across) * row[c][find (i, 0)];
    int later = 1;
#pragma unroll 1
    for (float skipped = 0; skipped < longest; skipped += (float) across.pixel, later++)
      FOR (i, 4)
        FOR (c, n_values)
          pixels.at[c][1][i] += columns[i].weigh_later (across, skipped) * row[c][find (i, later)];
  }

  /* For the whole warp. `add (i, weight, sums)` adds the lane's columns of the block's row `i`. */
  template <typename Add>
  METHOD Pixels<n_values, 2>
  make_rows (int y, int n_rows, Add add) const
  {
    Pixels<n_values, 2> pixels = {};

#pragma unroll 1
    for (int place = y; place < y + 2; place++) {
      Footprint footprint = Footprint::find (down, place, top);
      float weight = footprint.weigh_first (down), skipped = 0;
      Quads sums = {};

#pragma unroll 1
      for (int i = footprint.first; weight > 0 && i < n_rows; i++) {
        add (i, weight, sums);
        weight = footprint.weigh_later (down, skipped);
        skipped += (float) down.pixel;
      }
      FOR (c, n_values)
        FOR (i, 4)
          pixels.at[c][0][i] = pixels.at[c][1][i];
      sum_across (sums, pixels);
    }
    return pixels;
  }

  /* Of the lane's pixel `i` in row `y`. */
  METHOD bool
  is_picture (int i, int y) const
  {
    return (uint32_t) (x + i - across.offset) < (uint32_t) across.n_out &&
           (uint32_t) (y - down.offset) < (uint32_t) down.n_out;
  }
};

GG_PIXEL bool
has_bars (Pass arg, int2 block)
{
  auto has_bar = [] (const GgAxisResampling &axis, int number, int size) {
    return number * axis.step < axis.offset ||
           min ((number + 1) * axis.step, size) > axis.offset + axis.n_out;
  };

  return has_bar (arg->resampling.across, block.x, arg->width) ||
         has_bar (arg->resampling.down, block.y, arg->height);
}
