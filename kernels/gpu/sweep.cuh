/* What both kinds of sweep share: a warp goes down a strip, and sums its rows in registers. */
#pragma once

#include "shrink.cuh"
#include "strip-sources.cuh"

/* Calls `take (row)` for each row from `y` on, until that returns false. Loading some rows ahead
 * hides the memory's latency. */
template <typename Strip, typename Reader, typename Take>
GG_PIXEL void
sweep (Pass arg, int x, int y, Take take)
{
  constexpr int n_ahead = Strip::n_channels == 1 ? SWEEP_PERIOD : SWEEP_PERIOD / 2,
                n_kept = 2 * Strip::halo;
  Reader reader (arg, x);
  typename Reader::Words loaded[n_kept + n_ahead];
  Strip strip (arg, {y, reader.is_first, reader.is_last});

  FOR (i, n_kept + n_ahead)
    reader.load (y - Strip::halo + i, loaded[i]);
  FOR (i, n_kept)
    strip.unpack (reader.arrange (loaded[i]), i);
  for (;; y += SWEEP_PERIOD)
    FOR (turn, SWEEP_PERIOD) {
      SpanPixels<Strip::n_channels> row;

      strip.unpack (reader.arrange (loaded[n_kept + turn % n_ahead]), turn + n_kept);
      reader.load (y + turn + Strip::halo + n_ahead, loaded[n_kept + turn % n_ahead]);
      strip.develop (turn, row);
      if (!take (row))
        return;
    }
}

/* The input column at which a strip begins, if it is to make the output's from `column` on. */
GG_PIXEL int
find_strip_left (Pass arg, int column)
{
  return (arg->job.develop.x + find_first_pixel (arg->resizing.across, column)) & -SPAN;
}

/* Calls `take (row, sums)` for `count` rows of the output from `first` on, which it numbers from 0.
 * The sweep begins within row -1, whose sums are of no use. */
template <typename Strip, template <int, bool> typename ReaderOf, typename Take>
GG_PIXEL void
sum_rows (Pass arg, int x, int first, int count, Take take)
{
  constexpr int n_channels = Strip::n_channels;
  const GgJob &job = arg->job;
  const GgAxisSums &down = arg->resizing.down;
  int y = job.develop.y + (first > 0 ? find_last_pixel (down, first - 1) : -1);

  if (Strip::halo > 0)
    y -= (y ^ job.input.red_x ^ job.input.red_y) & 1;
  /* How far the output row reaches past the top of the input row, in 1 / n_out of one. */
  int reach = (int) ((uint32_t) first * down.n_in - (uint32_t) (y - job.develop.y) * down.n_out),
      out_row = -1;
  float per_unit = gg_px_reciprocal ((float) down.n_out);
  SpanPixels<n_channels> sums = {};

  sweep<Strip, ReaderOf<Strip::bits, (Strip::halo > 0)>> (
      arg, x, y, [&] (const SpanPixels<n_channels> &row) {
        if (reach > down.n_out) {
          FOR (c, n_channels)
            FOR_EACH_PIXEL (quad, i, 2)
              sums.at[c][quad][i] += row.at[c][quad][i];
          reach -= down.n_out;
          return true;
        }

        float share = (float) reach * per_unit, rest = (float) (down.n_out - reach) * per_unit;
        SpanPixels<n_channels> whole;

        FOR (c, n_channels)
          FOR_EACH_PIXEL (quad, i, 2) {
            whole.at[c][quad][i] = sums.at[c][quad][i] + share * row.at[c][quad][i];
            sums.at[c][quad][i] = rest * row.at[c][quad][i];
          }
        take (out_row, whole);
        reach += down.n_in - down.n_out;
        return ++out_row < count;
      });
}
