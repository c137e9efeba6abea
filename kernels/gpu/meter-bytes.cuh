/* Metering samples of 8 bits, in strips. A histogram of those tells all but the focus. */
#pragma once

#include "statistics.h"
#include "strip-read.cuh"

/* Each pair of lanes has two counters of its own in each bin, so that no lane waits for another's
 * bank. They are for the even and the odd columns, and their halves for the even and odd rows. */
using LaneHistograms = uint32_t[GG_HISTOGRAM_BINS][GG_LANES];

/* Adds a span's rows to the histograms, and to each site's focus. Each byte of `masks` is all ones
 * if its column counts, and `is_counted (y)` says if a row does. */
template <typename IsCounted>
GG_PIXEL void
meter_rows (const MosaicBytes *rows, bool is_mosaic, const uint32_t *masks, IsCounted is_counted,
            uint32_t count, LaneHistograms &histograms, uint32_t *focuses)
{
  FOR (y, GG_METERED_ROWS) {
    if (!is_counted (y))
      continue;
    /* Words 1 and 2 have the lane's own columns. */
    FOR (word, 2) {
      uint32_t own = rows[y].words[1 + word];
      uint32_t right = __byte_perm (own, rows[y].words[2 + word], is_mosaic ? 0x7654 : 0x6341);
      uint32_t below = is_mosaic ? rows[y + 2].words[1 + word] : rows[y + 1].words[1 + word];
      uint32_t steps[] = {__vabsdiffu4 (own, right), __vabsdiffu4 (own, below)};

      FOR (i, 4) {
        /* An odd lane takes its bytes in another order than its neighbour. */
        int byte = i ^ LANE % 2;
        uint32_t offset = __dp4a (own, (uint32_t) sizeof histograms[0] << 8 * byte,
                                  (uint32_t) sizeof (uint32_t) * (LANE ^ i % 2));
        uint32_t &focus = focuses[y % 2 * 2 + i % 2];

        focus =
            __dp4a (steps[i / 2] & masks[word] & 0x00FF00FFu << 8 * (i % 2), steps[i / 2], focus);
        atomicAdd ((uint32_t *) ((uint8_t *) histograms + offset),
                   (count & (masks[word] == ~0u ? 1 : masks[word] >> 8 * byte)) << 16 * (y % 2));
      }
    }
  }
}

/* For the whole warp. */
GG_PIXEL void
meter_strip (Pass arg, int number, LaneHistograms &histograms, uint64_t *focuses)
{
  const GgRect &region = arg->job.metering.region;
  int span = number % arg->n_tiles_across * GG_LANES + LANE;
  int left = arg->strips.first_byte + SPAN * span - region.x;
  int top = (region.y & ~1) + number / arg->n_tiles_across * GG_METERED_ROWS;
  bool is_mosaic = gg_px_meters_mosaic (&arg->job.input),
       is_counted = span <= arg->strips.last_span;
  bool is_cut = (is_counted && (left < 0 || left + SPAN > region.width)) || top < region.y ||
                top + GG_METERED_ROWS > region.y + region.height;
  MosaicBytes rows[GG_METERED_ROWS + 2];
  uint32_t masks[2] = {~0u, ~0u}, sums[4] = {};

  load_rows<8, true, GG_METERED_ROWS + 2> (
      arg, arg->strips.first_byte + SPAN * min (span, arg->strips.last_span), top, 1, rows);
  if (arg.has (GG_LEVEL))
    FOR (y, GG_METERED_ROWS + 2)
      FOR (word, 3)
        rows[y].words[1 + word] =
            __vsubus4 (rows[y].words[1 + word], (uint32_t) arg->reading.level * 0x01010101);
  if (__ballot_sync (~0u, is_cut) == 0) {
    meter_rows (
        rows, is_mosaic, masks, [] (int) { return true; }, is_counted, histograms, sums);
  } else {
    FOR (word, 2)
      FOR (i, 4)
        if ((uint32_t) (left + 2 * word + i % 2 + i / 2 * 4) >= (uint32_t) region.width)
          masks[word] &= ~(0xFFu << 8 * i);
    meter_rows (
        rows, is_mosaic, masks,
        [&] (int y) { return (uint32_t) (top + y - region.y) < (uint32_t) region.height; }, 1,
        histograms, sums);
  }
  FOR (site, 4)
    focuses[site] += is_counted ? sums[site] : 0;
}

/* What a lane's share of a site's bins adds up to, in units. */
GG_PIXEL GgTotals
sum_bins (Pass arg, const uint32_t *histogram)
{
  GgTotals totals = gg_px_empty_totals ();
  uint64_t sum = 0;

  FOR (turn, GG_HISTOGRAM_BINS / GG_LANES) {
    int bin = turn * GG_LANES + LANE;
    uint32_t count = histogram[bin];

    sum += (uint64_t) count * bin;
    totals.saturated += (float) bin >= 255 - arg->reading.level ? count : 0;
    totals.minimum = fminf (totals.minimum, count > 0 ? (float) bin * arg->unit : FLT_MAX);
    totals.maximum = count > 0 ? (float) bin * arg->unit : totals.maximum;
  }
  totals.sum = (double) sum * arg->unit;
  return totals;
}
