/* The last pass of a resize: it adds up the pieces' sums, enlarges, turns, and writes. Its output
 * is mostly small, so a thread has just one pixel. */
#include "shrink.cuh"
#include "taps.h"
#include "write-pixel.cuh"

/* The sums along one axis that an output pixel is made of. */
struct Terms {
  int first, step, count;
  float first_weight, weight;
};

GG_PIXEL Terms
find_terms (const GgAxisSums &axis, int at, bool is_mirrored)
{
  if (at < 0 || at >= axis.n_out)
    return {};
  at = is_mirrored ? axis.n_out - 1 - at : at;
  if (axis.n_in >= axis.n_out) {
    int first = find_piece (axis, find_first_pixel (axis, at));
    return {at + first, 1, 1 + find_piece (axis, find_last_pixel (axis, at)) - first, axis.share,
            axis.share};
  }

  GgTaps taps = gg_px_find_taps (at, axis.n_in, axis.n_out);
  int first = find_piece (axis, taps.first);
  return {taps.first + first, 1 + find_piece (axis, taps.last) - first, 1 + taps.last - taps.first,
          taps.first_weight, taps.last_weight};
}

/* Gives the channels, and then the coverage. Two by two sums are on their way at once. */
template <int n_channels>
GG_PIXEL void
add_terms (const GgResizing &resizing, Terms across, Terms down, float *total)
{
  constexpr int n = SUM_FLOATS<n_channels>;

#pragma unroll 1
  for (int top = 0; top < down.count; top += 2) {
    /* Summing by rows keeps large areas precise. */
    float rows[2][n] = {};

#pragma unroll 1
    for (int left = 0; left < across.count; left += 2) {
      const float *first =
          find_sum<n_channels> (resizing, blockIdx.z, across.first + left, down.first + top);
      float sums[2][2][n] = {};

      FOR (j, 2)
        FOR (i, 2)
          if (left + i < across.count && top + j < down.count)
            load_sum<n_channels> (
                sums[j][i],
                first + n * (j * down.step * resizing.across.n_places + i * across.step));
      FOR (j, 2)
        FOR (c, n)
          rows[j][c] += across.first_weight * sums[j][0][c] + across.weight * sums[j][1][c];
    }
    FOR (c, n)
      total[c] += down.first_weight * rows[0][c] + down.weight * rows[1][c];
  }
}

template <int n_channels>
GG_PIXEL void
finish_resizing (Pass arg)
{
  const GgGeometry &geometry = arg->job.geometry;
  const GgWrite &write = arg->job.write;
  int x = blockIdx.x * GG_RESIZED_WIDTH + WARP % 2 * 16 + LANE % 16,
      y = blockIdx.y * GG_RESIZED_ROWS + WARP / 2 * 2 + LANE / 16;
  int column = min (x, write.width - 1) - geometry.content.x,
      row = min (y, write.height - 1) - geometry.content.y;
  Terms across =
      find_terms (arg->resizing.across, geometry.transpose ? row : column, geometry.mirror_x);
  Terms down =
      find_terms (arg->resizing.down, geometry.transpose ? column : row, geometry.mirror_y);
  float total[n_channels + 1] = {}, &coverage = total[n_channels];

  add_terms<n_channels> (arg->resizing, across, down, total);
  if (!arg.has (GG_ANY_WARP))
    coverage = across.count > 0 && down.count > 0;
  else
    divide_by_coverage<n_channels> (total, coverage);

  /* For nv12, a warp has two rows of 16 pixels, and pixels past an odd side repeat the last. */
  GgRgb rgb = finish_pixel<n_channels> (arg, total, coverage);
  store_pixel (arg, x, y, rgb, arg.has (GG_NV12) ? average_cell (rgb, GG_LANES / 2) : rgb);
}

MEMBER (resize_mono, 12, finish_resizing<1>)
MEMBER (resize_to_halves, 10, finish_resizing<3>)
MEMBER (resize_colour, 8, finish_resizing<3>)
