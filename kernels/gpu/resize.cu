/* The last pass of a resize: it adds up the pieces' sums, enlarges, turns, and writes. Its output
 * is mostly small, so a thread has just one pixel. */
#include "shrink.cuh"
#include "taps.h"
#include "tone.cuh"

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

/* A warp has two rows of 16 pixels, and pixels past an odd side repeat the last. */
GG_PIXEL void
store_nv12 (const GgWrite &write, uint8_t *image, int x, int y, GgRgb rgb)
{
  float luma = gg_px_luma_709 (rgb.c[0], rgb.c[1], rgb.c[2]), cell[] = {luma, rgb.c[2], rgb.c[0]};

  FOR (i, 3) {
    cell[i] += __shfl_xor_sync (~0u, cell[i], 1);
    cell[i] += __shfl_xor_sync (~0u, cell[i], 16);
  }
  if (x < write.width && y < write.height)
    image[y * write.pitch + x] = (uint8_t) round_product (gg_px_encode_luma (luma, 1), 1);
  if ((x & ~1) < write.width && y < write.height && y % 2 == 0)
    image[(write.height + y / 2) * write.pitch + x] =
        (uint8_t) round_product (x % 2 == 0 ? gg_px_encode_u (cell[1], cell[0], 0.25f)
                                            : gg_px_encode_v (cell[2], cell[0], 0.25f),
                                 1);
}

GG_PIXEL void
store_pixel (Pass arg, int x, int y, GgRgb rgb)
{
  const GgWrite &write = arg->job.write;
  uint8_t *image = write.data + blockIdx.z * write.image_bytes,
          *place = image + y * write.pitch + x * arg->pixel_bytes;
  auto store = [&] (auto *first, size_t step, auto encode) {
    FOR (c, 3)
      if (c == 0 || !arg.has (GG_GREY))
        first[c * step] = encode (rgb.c[c]);
  };
  size_t plane = (size_t) write.width * write.height;

  if (arg.has (GG_NV12))
    store_nv12 (write, image, x, y, rgb);
  else if (x >= write.width || y >= write.height)
    return;
  else if (arg.has (GG_HALVES))
    store ((uint16_t *) place, plane,
           [] (float value) { return (uint16_t) pack_halves (value, 0); });
  else if (arg.has (GG_SINGLES))
    store ((float *) place, plane, [] (float value) { return value; });
  else if (arg.has (GG_SHORTS))
    store ((uint16_t *) place, 1,
           [] (float value) { return (uint16_t) round_product (fminf (value, 65535), 1); });
  else {
    store (place, 1, [] (float value) { return (uint8_t) round_product (value, 1); });
    if (arg.has (GG_ALPHA))
      place[3] = 255;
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
  apply_tone (arg, [&] (auto function) {
    FOR (c, n_channels)
      total[c] = function (total[c]);
  });

  GgRgb rgb = {{total[0], total[1 % n_channels], total[2 % n_channels]}};
  if (arg.has (GG_LUT))
    rgb = look_up (&write, rgb);
  if (arg.has (GG_GREY))
    rgb.c[0] = gg_px_luma (rgb.c[0], rgb.c[1], rgb.c[2]);
  FOR (c, 3)
    rgb.c[c] = (rgb.c[c] * write.gain[c] + write.bias[c]) * coverage + write.fill * (1 - coverage);
  store_pixel (arg, x, y, rgb);
}

MEMBER (resize_mono, 12, finish_resizing<1>)
MEMBER (resize_to_halves, 10, finish_resizing<3>)
MEMBER (resize_to_singles, 10, finish_resizing<3>)
MEMBER (resize_to_bytes, 10, finish_resizing<3>)
MEMBER (resize_colour, 8, finish_resizing<3>)
