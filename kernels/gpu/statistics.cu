/* The statistics pass. Sums go in a fixed order, never through atomics, so that a frame's automatic
 * balance is the same each time. */
#include "fill.cuh"
#include "meter-bytes.cuh"

/* A thread's share of a site of the cell, or of a plane. Its sums stay in floats, as many GPUs are
 * slow with doubles. */
struct Tally {
  float sum, focus, minimum, maximum;
  uint32_t saturated;
};

/* Leaves in each lane the total of those that are a multiple of `step` apart. */
GG_PIXEL void
merge_across_warp (GgTotals &totals, int step)
{
#pragma unroll 1
  for (int distance = GG_LANES / 2; distance >= step; distance /= 2) {
    GgTotals other = {__shfl_xor_sync (~0u, totals.sum, distance),
                      __shfl_xor_sync (~0u, totals.focus, distance),
                      __shfl_xor_sync (~0u, totals.minimum, distance),
                      __shfl_xor_sync (~0u, totals.maximum, distance),
                      0,
                      __shfl_xor_sync (~0u, totals.saturated, distance)};
    gg_px_merge_totals (&totals, &other);
  }
}

template <int n_planes, int n_rows> struct Meter {
  static constexpr int pitch = GG_TILE_WIDTH + 4, plane_floats = pitch * (n_rows + 2),
                       warp_rows = n_rows / GG_WARPS;
  Pass arg;
  float *floats;
  uint32_t *histograms;
  Tally tallies[4];

  static METHOD int
  find_tally (int plane, int x, int y)
  {
    return n_planes == 3 ? plane : x % 2 + y % 2 * 2;
  }

  METHOD bool
  is_in_region (int x, int y) const
  {
    const GgRect &region = arg->job.metering.region;
    return (uint32_t) (x - region.x) < (uint32_t) region.width &&
           (uint32_t) (y - region.y) < (uint32_t) region.height;
  }

  /* With maps, only the samples as they arrived can tell. */
  METHOD void
  count_saturated (int left, int top)
  {
#pragma unroll 1
    for (int row = WARP * warp_rows; row < (WARP + 1) * warp_rows; row += 2)
      FOR (plane, n_planes)
        FOR_EACH_PIXEL (y, x, 2)
          tallies[find_tally (plane, x, y)].saturated +=
              is_in_region (left + 4 * LANE + x, top + row + y) &&
              floats[plane * plane_floats + (row + y) * pitch + 4 * LANE + x + 2] >=
                  arg->job.input.full_scale * GG_UNCORRECTED_SCALE;
    __syncthreads ();
  }

  /* `period` is how far the next sample of a site is. A plain tile is of counts, all in the region.
   */
  template <int period, bool is_plain>
  METHOD void
  add_rows (int left, int top)
  {
    constexpr int step = is_plain && n_planes == 1 ? 4 : 2;
    const GgInput &in = arg->job.input;
    float bins_per_unit = gg_px_count_bins_per_count (&in) * arg->counts_per_unit *
                          (arg->counts_per_unit == 255 ? 1.0000002f : 1);
    float saturation =
        arg.has (GG_MAPS) ? INFINITY : (in.full_scale - arg->job.correction.black) * arg->unit;
    float sums[4] = {}, focuses[4] = {}, saturated[4] = {};
    float first_bins[4]; /* on top of the carrier */

    FOR (i, 4)
      first_bins[i] =
          CARRIER + (float) (GG_HISTOGRAM_BINS *
                             (n_planes == 3 ? i : gg_px_find_metered_channel (&in, i, 0)));
#pragma unroll 1
    for (int row = WARP * warp_rows; row < (WARP + 1) * warp_rows; row += step)
      FOR (plane, n_planes) {
        Window<8, step + period> window;

        window.load (floats + plane * plane_floats + row * pitch + 4 * LANE, pitch);
        FOR_EACH_PIXEL (y, x, step) {
          if (!is_plain && !is_in_region (left + 4 * LANE + x, top + row + y))
            continue;
          int i = find_tally (plane, x, y);
          float value = window.at[y][x + 2], across = window.at[y][x + 2 + period] - value;
          float down = window.at[y + period][x + 2] - value;
          float bin = __fmaf_rd (value, bins_per_unit, first_bins[i]);

          sums[i] += value;
          focuses[i] = __fmaf_rn (across, across, __fmaf_rn (down, down, focuses[i]));
          saturated[i] += value >= saturation ? 1.0f : 0.0f;
          tallies[i].minimum = fminf (tallies[i].minimum, value);
          tallies[i].maximum = fmaxf (tallies[i].maximum, value);
          bin = is_plain ? bin
                         : gg_px_clip (bin, first_bins[i], first_bins[i] + GG_HISTOGRAM_BINS - 1);
          atomicAdd (histograms + (__float_as_uint (bin) - CARRIER_BITS), 1u);
        }
      }
    FOR (i, 4) {
      tallies[i].sum += sums[i];
      tallies[i].focus += focuses[i];
      tallies[i].saturated += (uint32_t) saturated[i];
    }
  }

  METHOD void
  add_tile (int number)
  {
    const GgRect &region = arg->job.metering.region;
    /* Tiles start on a cell of the mosaic, so that their sites are the frame's. */
    int left = (region.x & ~1) + number % arg->n_tiles_across * GG_TILE_WIDTH;
    int top = (region.y & ~1) + number / arg->n_tiles_across * n_rows;
    bool is_plain = !arg.has (GG_UNBOUNDED) && is_in_region (left, top) &&
                    is_in_region (left + GG_TILE_WIDTH - 1, top + n_rows - 1);
    bool is_mosaic = n_planes == 1 && gg_px_meters_mosaic (&arg->job.input);

    Samples<n_planes, pitch, n_rows + 2, 0, 0, 0, 2>::fill (
        arg, {left - 2, top}, pitch, n_rows + 2, floats, [&] { count_saturated (left, top); });
    if (is_mosaic)
      is_plain ? add_rows<2, true> (left, top) : add_rows<2, false> (left, top);
    else
      is_plain ? add_rows<1, true> (left, top) : add_rows<1, false> (left, top);
    __syncthreads ();
  }
};

/* A block takes every so-manyth tile, and leaves one part of the totals. */
template <int n_planes, int n_rows>
GG_PIXEL void
sum_part (Pass arg)
{
  constexpr int n_bins = 3 * GG_HISTOGRAM_BINS;
  __shared__ __align__ (16) float floats[n_planes * Meter<n_planes, n_rows>::plane_floats];
  __shared__ uint32_t histograms[n_bins];
  Meter<n_planes, n_rows> meter = {arg, floats, histograms};

  for (int i = THREAD; i < n_bins; i += GG_THREADS)
    histograms[i] = 0;
  FOR (i, 4)
    meter.tallies[i] = {0, 0, FLT_MAX, -FLT_MAX, 0};
#pragma unroll 1
  for (int tile = blockIdx.x; tile < arg->n_tiles; tile += gridDim.x)
    meter.add_tile (tile);

  /* Through the tile, so that each warp has all threads' tallies of one kind. */
  Tally (*all)[GG_THREADS] = (Tally (*)[GG_THREADS]) floats;
  GgTotals total = gg_px_empty_totals ();

  FOR (i, 4)
    all[i][THREAD] = meter.tallies[i];
  __syncthreads ();
  FOR (i, GG_WARPS) {
    const Tally &tally = all[WARP][i * GG_LANES + LANE];
    GgTotals one = {tally.sum, tally.focus, tally.minimum, tally.maximum, 0, tally.saturated};
    gg_px_merge_totals (&total, &one);
  }
  merge_across_warp (total, 1);
  if (LANE == 0)
    arg->job.partial_totals[blockIdx.x].sites[WARP] = total;
  for (int i = THREAD; i < n_bins; i += GG_THREADS)
    if (histograms[i] != 0)
      atomicAdd (&arg->job.statistics->histogram[0][0] + i, histograms[i]);
}

MEMBER (meter_integers, 5, sum_part<1, GG_TILE_ROWS>)
MEMBER (meter_mono, 5, sum_part<1, GG_TILE_ROWS>)
MEMBER (meter_colour, 4, sum_part<3, GG_LOW_TILE_ROWS>)

/* The samples in the region that a tally is of. */
GG_PIXEL uint32_t
count_samples (const GgJob &job, int tally)
{
  const GgRect &region = job.metering.region;
  auto count = [] (int start, int size, int parity) {
    return (uint32_t) (size + ((start ^ parity ^ 1) & 1)) / 2;
  };

  if (job.input.n_planes == 3)
    return tally < 3 ? (uint32_t) region.width * region.height : 0;
  return count (region.x, region.width, tally % 2) * count (region.y, region.height, tally / 2);
}

/* It is made in shared memory, as one thread does the last of it. */
struct Conclusion {
  GgTotals warps[GG_CONCLUDING_THREADS / GG_LANES][4];
  GgPartialTotals planes[3];
  GgStatistics statistics;
};

/* For one block. */
GG_PIXEL void
conclude_in (Pass arg, Conclusion &conclusion)
{
  constexpr int n_warps = GG_CONCLUDING_THREADS / GG_LANES, histogram_words = 3 * GG_HISTOGRAM_BINS;
  auto &[warps, planes, statistics] = conclusion;
  const GgJob &job = arg->job;
  uint32_t *words = (uint32_t *) &statistics, *result = (uint32_t *) job.statistics;
  GgTotals total = gg_px_empty_totals ();

  for (int i = THREAD; i < (int) sizeof statistics / 4; i += GG_CONCLUDING_THREADS)
    words[i] = result[i];
  FOR (turn, GG_MAX_PARTIAL_TOTALS * 4 / GG_CONCLUDING_THREADS) {
    int part = (turn * GG_CONCLUDING_THREADS + THREAD) / 4;
    GgTotals one =
        part < arg->n_parts ? job.partial_totals[part].sites[THREAD % 4] : gg_px_empty_totals ();
    gg_px_merge_totals (&total, &one);
  }
  merge_across_warp (total, 4);
  if (LANE < 4)
    warps[WARP][LANE] = total;
  if (THREAD < 12)
    planes[THREAD / 4].sites[THREAD % 4] = gg_px_empty_totals ();
  __syncthreads ();
  if (WARP > 0)
    return;

  total = gg_px_empty_totals ();
  FOR (turn, n_warps / 8)
    gg_px_merge_totals (&total, &warps[8 * turn + LANE / 4][LANE % 4]);
  merge_across_warp (total, 4);
  if (LANE < 4 && (total.count = count_samples (job, LANE)) > 0) {
    float counts = arg->counts_per_unit;
    (job.input.n_planes == 3 ? planes[LANE].sites[0] : planes[0].sites[LANE]) = {
        total.sum * counts,
        total.focus * counts * counts,
        fminf (total.minimum * counts, job.input.highest),
        fminf (total.maximum * counts, job.input.highest),
        total.count,
        total.saturated};
  }
  __syncwarp ();
  if (LANE == 0)
    gg_px_conclude (&job, planes, &statistics);
  __syncwarp ();
  for (int i = histogram_words + LANE; i < (int) sizeof statistics / 4; i += GG_LANES)
    result[i] = words[i];
}

GG_PIXEL void
conclude (Pass arg)
{
  __shared__ Conclusion conclusion;
  conclude_in (arg, conclusion);
}

KERNEL (conclude, GG_CONCLUDING_THREADS, 1, conclude)

/* Both steps for bytes, whose sums are whole numbers. The last block to leave its part concludes.
 */
GG_PIXEL void
sum_part_of_bytes (Pass arg)
{
  __shared__ __align__ (16) LaneHistograms counters;
  __shared__ uint32_t histograms[4][GG_HISTOGRAM_BINS];
  __shared__ union {
    uint64_t focuses[4][GG_METERING_THREADS / 2];
    Conclusion conclusion;
  } shared;
  uint64_t own[4] = {};

  FOR (turn, (int) (sizeof counters / sizeof (uint4)) / GG_METERING_THREADS)
    ((uint4 *) counters)[turn * GG_METERING_THREADS + THREAD] = {};
  __syncthreads ();
#pragma unroll 1
  for (int strip = (int) blockIdx.x * GG_METERING_WARPS + WARP; strip < arg->n_tiles;
       strip += (int) gridDim.x * GG_METERING_WARPS)
    meter_strip (arg, strip, counters, own);
  FOR (site, 4) {
    uint64_t both = own[site] + __shfl_xor_sync (~0u, own[site], 1);
    if (THREAD % 2 == 0)
      shared.focuses[site][THREAD / 2] = both;
  }
  __syncthreads ();

  /* A thread has the even or the odd columns of one bin, and begins in a bank of its own. */
  static_assert (GG_METERING_THREADS == 2 * GG_HISTOGRAM_BINS);
  uint32_t even = 0, odd = 0;
  FOR (i, GG_LANES / 2) {
    uint32_t halves = counters[THREAD / 2][LANE ^ 2 * i];
    even += halves & 0xFFFF, odd += halves >> 16;
  }
  histograms[THREAD % 2][THREAD / 2] = even, histograms[2 + THREAD % 2][THREAD / 2] = odd;
  __syncthreads ();

  if (WARP < 4) {
    GgTotals total = sum_bins (arg, histograms[WARP]);
    uint64_t focus = 0;

    FOR (i, GG_METERING_WARPS / 2)
      focus += shared.focuses[WARP][i * GG_LANES + LANE];
    total.focus = (double) focus * (arg->unit * arg->unit);
    merge_across_warp (total, 1);
    if (LANE == 0)
      arg->job.partial_totals[blockIdx.x].sites[WARP] = total;
  } else if (int bin = GG_METERING_THREADS - 1 - THREAD; bin < GG_HISTOGRAM_BINS) {
    FOR (c, 3) {
      uint32_t count = 0;
      FOR (site, 4)
        if (gg_px_find_metered_channel (&arg->job.input, site, 0) == c)
          count += histograms[site][bin];
      if (count != 0)
        atomicAdd (&arg->job.statistics->histogram[c][bin], count);
    }
  }

  static_assert (GG_METERING_THREADS == GG_CONCLUDING_THREADS);
  __syncthreads ();
  bool is_last = false;
  if (THREAD == 0) {
    __threadfence ();
    is_last = atomicAdd (&arg->job.statistics->n_parts_done, 1) == gridDim.x - 1;
    __threadfence ();
  }
  if (__syncthreads_and (is_last || THREAD > 0))
    conclude_in (arg, shared.conclusion);
}

KERNEL (meter_bytes, GG_METERING_THREADS, 2, sum_part_of_bytes)
