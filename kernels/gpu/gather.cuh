/* The kernel for warps of mono frames. Their samples are pixels already, so a lane reads the four
 * around each of its points straight from the frame, and the cache does what a patch would. */
#pragma once

#include "warp.cuh"
#include "write-pixel.cuh"

/* Samples x and x + 1 of row y + `row`. */
GG_PIXEL uint2
load_neighbours (Pass arg, uint32_t x, uint32_t y, uint32_t row)
{
  const GgInput &in = arg->job.input;
  const GgReading &reading = arg->reading;
  uint32_t samples[2];

  if (arg.has (GG_WIDE)) {
    y += row;
    uint32_t bit = y * reading.row_rest + x * reading.bits, word = y * reading.row_words + bit / 32;
    const uint32_t *words = (const uint32_t *) in.data;
    uint32_t both = __funnelshift_r (__ldg (words + word),
                                     __ldg (words + min (word + 1, reading.n_words - 1)), bit);

    samples[0] = both & reading.mask, samples[1] = both >> reading.bits & reading.mask;
  } else {
    uint32_t pitch = (uint32_t) (in.row_bits / 8);
    const uint8_t *place = in.data + row * pitch + (y * pitch + x);

    samples[0] = __ldg (place), samples[1] = __ldg (place + 1);
  }
  return make_uint2 (samples[0], samples[1]);
}

/* Any points, and any samples. */
GG_PIXEL void
sample_generally (Pass arg, GgPoint *points, float *values, float *coverages)
{
  Axis across = {arg->job.input.width}, down = {arg->job.input.height};
  RowGains gains (arg, 0, 0);

  __builtin_assume (across.size > 1 && down.size > 1);
  replace_nans (points);
  FOR (i, N_POINTS) {
    float left = across.find_first (points[i].x), top = down.find_first (points[i].y), rows[2];
    float2 columns = across.weigh (points[i].x, left), weights = down.weigh (points[i].y, top);
    auto correct = [&] (uint32_t sample) {
      return gains.apply<true> (__uint_as_float (sample | CARRIER_BITS), 0);
    };

    FOR (row, 2) {
      uint2 samples = load_neighbours (arg, take_off_carrier (left), take_off_carrier (top), row);
      rows[row] = columns.x * correct (samples.x) + columns.y * correct (samples.y);
    }
    values[i] = weights.x * rows[0] + weights.y * rows[1];
    coverages[i] = (columns.x + columns.y) * (weights.x + weights.y);
    divide_by_coverage<1> (&values[i], coverages[i]);
  }
}

/* False unless the samples need no correction, and all the warp's points lie among them. */
GG_PIXEL bool
sample_inside (Pass arg, const GgPoint *points, float *values)
{
  float lefts[N_POINTS], tops[N_POINTS];
  uint32_t most_x = 0, most_y = 0;

  FOR (i, N_POINTS) {
    lefts[i] = __fadd_rd (points[i].x, CARRIER), tops[i] = __fadd_rd (points[i].y, CARRIER);
    most_x = max (most_x, (uint32_t) take_off_carrier (lefts[i]));
    most_y = max (most_y, (uint32_t) take_off_carrier (tops[i]));
  }
  if (arg.has (GG_GAINS) || __ballot_sync (~0u, most_x >= (uint32_t) arg->job.input.width - 1 ||
                                                    most_y >= (uint32_t) arg->job.input.height - 1))
    return false;

  FOR (i, N_POINTS) {
    uint2 rows[2];

    FOR (row, 2)
      rows[row] =
          load_neighbours (arg, take_off_carrier (lefts[i]), take_off_carrier (tops[i]), row);
    values[i] = CornerWeights::per_result * arg->unit *
                CornerWeights (points[i], lefts[i], tops[i]).interpolate ([&] (int dx, int dy) {
                  return dx == 0 ? rows[dy].x : rows[dy].y;
                });
  }
  return true;
}

/* The lane's column, from (x, top) of the warped image down. */
GG_PIXEL void
write_column (Pass arg, int x, int top, float *values, const float *coverages)
{
  const GgWrite &write = arg->job.write;
  int pitch = (int) write.pitch, step = arg->mirror_y ? -pitch : pitch;

  uint8_t *first = write.data + (ptrdiff_t) (arg->mirror_y ? arg->height - 1 - top : top) * pitch +
                   (arg->mirror_x ? arg->width - 1 - x : x) * arg->pixel_bytes;

  apply_tone (arg, [&] (auto function) {
    FOR (i, N_POINTS)
      values[i] = function (values[i]);
  });
  encode_samples (arg, [&] (auto encode) {
    FOR (i, N_POINTS) {
      auto code = encode (coverages != nullptr ? mix_with_fill (write, 0, values[i], coverages[i])
                                               : values[i] * write.gain[0] + write.bias[0]);
      *(decltype (code) *) first = code;
      first += step;
    }
  });
}

/* A block's samples cannot be asked for before its points are there. So it has the cache fetch
 * those that a block a little later is likely to need. */
GG_PIXEL void
prefetch_later_rows (Pass arg, int top)
{
  constexpr int n_ahead = 1 << 20; /* pixels */
  const GgGeometry &geometry = arg->job.geometry;
  const GgInput &in = arg->job.input;
  int x = (int) blockIdx.x * GG_THREADS + THREAD % 2 * (GG_THREADS / 2);
  int y = top + (int) (n_ahead * gg_px_reciprocal ((float) arg->width)) + THREAD / 2;

  if (THREAD < 2 * N_POINTS && x < arg->width && y < arg->height)
    prefetch (in.data +
              ((geometry.crop_y + y) * in.row_bits + (geometry.crop_x + x) * arg->reading.bits) /
                  8);
}

/* Lanes past the image's edges make its last pixels again, so that none needs to ask. */
GG_PIXEL void
gather (Pass arg)
{
  const GgGeometry &geometry = arg->job.geometry;
  int x = min ((int) blockIdx.x * GG_THREADS + THREAD, arg->width - 1);
  int top = min ((int) blockIdx.y * N_POINTS, arg->height - N_POINTS);
  GgPoint points[N_POINTS];
  float values[N_POINTS], coverages[N_POINTS];

  if (arg.has (GG_TABLE)) {
    const float2 *place = find_in_table (geometry, x, top);

    FOR (i, N_POINTS) {
      float2 point = __ldcs (place);
      place += (uint32_t) geometry.table_width;
      points[i] = {point.x, point.y};
    }
    prefetch_later_rows (arg, top);
  } else {
    find_points<1, N_POINTS> ({arg.argument, arg.traits & ~GG_TABLE}, 1, x, top, 0,
                              make_int2 (0, 0), points);
  }
  if (sample_inside (arg, points, values)) {
    write_column (arg, x, top, values, nullptr);
  } else {
    sample_generally (arg, points, values, coverages);
    write_column (arg, x, top, values, coverages);
  }
}
