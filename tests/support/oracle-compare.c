#include "support/oracle-compare.h"

#include <math.h>

/* Of the linear value, as a share of full scale. */
static double
linear_tolerance (const Recipe *recipe)
{
  return oracle_is_warped (recipe) || g_strcmp0 (recipe->demosaic, "best") == 0 ? 2e-4 : 4e-6;
}

/* The degree and angle of polarization magnify the rounding of corrected samples without bound. */
static double
find_polar_doubt (const Recipe *r)
{
  gboolean is_quotient = g_strcmp0 (r->polar, "dolp") == 0 || g_strcmp0 (r->polar, "aolp") == 0;
  gboolean is_exact = r->black == 0 && r->pedestal == 0 && r->dark == NULL && r->flat == NULL &&
                      r->defects == NULL && r->balance[0] == 0 && r->average == 0;

  return is_quotient && !is_exact ? linear_tolerance (r) * oracle_full_scale (r->format) : 0;
}

static void
compare_pixels (const Recipe *recipe, const Raster *samples, const Result *results, int n_results,
                const char *label)
{
  GgSampleType type = results->output.type;
  const GgWrite *write = &results->job.write;
  double doubt = find_polar_doubt (recipe);
  double nudge =
      type == GG_SAMPLE_U8 ? 0 : linear_tolerance (recipe) * oracle_full_scale (recipe->format);
  g_autoptr (GPtrArray) least = oracle_develop (recipe, samples, -doubt);
  g_autoptr (GPtrArray) most =
      doubt > 0 ? oracle_develop (recipe, samples, doubt) : g_ptr_array_ref (least);
  g_autoptr (GArray) lowest = oracle_write (recipe, least, -nudge);
  g_autoptr (GArray) highest = oracle_write (recipe, most, nudge);
  const Raster *first = least->pdata[0];
  /* A warp also moves the edge between picture and fill. */
  double edge = oracle_is_warped (recipe) && type != GG_SAMPLE_U8 ? linear_tolerance (recipe) : 0;

  REQUIRE (write->width == first->width && write->height == first->height &&
               write->n_images == (int) least->len && results->output.width == lowest->len,
           "%s: there are %d images of %dx%d, not %u of %dx%d", label, write->n_images,
           write->width, write->height, least->len, first->width, first->height);
  for (guint i = 0; i < lowest->len; i++) {
    double low = g_array_index (lowest, double, i), high = g_array_index (highest, double, i);
    double slack = type <= GG_SAMPLE_U16 ? 1 + 65535 * edge : 1e-5 + 5 * edge;
    double rounding = type == GG_SAMPLE_F16 ? 1.0 / 2000 : 0;

    for (int k = 0; k < n_results; k++) {
      double got = gg_picture_get_sample (&results[k].output, i);
      REQUIRE (isnan (low) || (got >= low - slack - rounding * fabs (low) &&
                               got <= high + slack + rounding * fabs (high)),
               "value %u of result %d is %.9g, not %.9g to %.9g: %s", i, k, got, low, high, label);
    }
  }
}

static void
compare_histogram (const Recipe *recipe, const Raster *samples, const guint32 *bins, int channel,
                   const char *label)
{
  g_autoptr (Raster) image = oracle_correct (recipe, samples);
  double full = oracle_full_scale (recipe->format), range = full == 1 ? 1 : full + 1;
  gboolean is_yuv = oracle_is_yuv (recipe->format);
  /* A corrected value on the edge of a bin may fall either way. */
  guint32 surely_below[257] = {0}, maybe_below[257] = {0}, below = 0, surely = 0, maybe = 0;

  for (int i = 0; i < image->width * image->height * image->n; i++) {
    int pixel = i / image->n;
    double bin = image->values[i] * 256 / range,
           doubt = image->values[i] == samples->values[i] && !is_yuv ? 0 : 1e-3;
    if (oracle_statistics_channel (recipe, pixel % image->width, pixel / image->width,
                                   i % image->n) == channel &&
        oracle_is_in_region (recipe, pixel % image->width, pixel / image->width)) {
      surely_below[(int) CLAMP (bin + doubt, 0, 255)]++;
      maybe_below[(int) CLAMP (bin - doubt, 0, 255)]++;
    }
  }
  for (int bin = 0; bin < 256; bin++) {
    below += bins[bin];
    surely += surely_below[bin];
    maybe += maybe_below[bin];
    REQUIRE (below >= surely && below <= maybe, "%s: %u samples up to bin %d, not %u", label, below,
             bin, surely);
  }
}

static void
compare_statistics (const Recipe *recipe, const Raster *samples, const GgStatistics *statistics,
                    const char *label)
{
  double full = oracle_full_scale (recipe->format), tolerance = 1e-5 * full;

  for (int c = 0; c < 3; c++) {
    OracleStatistics want = oracle_statistics (recipe, samples, c);
    const GgTotals *got = &statistics->channels[c];

    REQUIRE (got->count == want.count, "%s: channel %d has %u samples", label, c, got->count);
    compare_histogram (recipe, samples, statistics->histogram[c], c, label);
    if (want.count == 0)
      continue;
    REQUIRE (fabs (got->minimum - want.minimum) <= tolerance &&
                 fabs (got->maximum - want.maximum) <= tolerance &&
                 fabs (got->sum / got->count - want.mean) <= tolerance &&
                 fabs (got->focus / got->count - want.focus) <= tolerance * full,
             "%s: channel %d has other statistics", label, c);
    /* Whether YUV converts to exactly full scale is a matter of rounding. */
    REQUIRE (got->saturated == want.saturated || oracle_is_yuv (recipe->format),
             "%s: %u samples are saturated, not %g", label, got->saturated, want.saturated);
  }
}

void
compare_all_with_oracle (const Recipe *recipe, const Raster *samples, const Result *results,
                         int n_results, const char *label)
{
  if (!recipe->auto_window)
    compare_pixels (recipe, samples, results, n_results, label);
  for (const Result *result = results; result < results + n_results; result++) {
    /* The choice of the window has a test of its own. */
    if (recipe->auto_window) {
      Recipe windowed = *recipe;

      windowed.window[0] = result->statistics.window.low;
      windowed.window[1] = result->statistics.window.high;
      compare_pixels (&windowed, samples, result, 1, label);
    }
    if (recipe->stats)
      compare_statistics (recipe, samples, &result->statistics, label);
  }
}

void
compare_with_oracle (const Recipe *recipe, const Raster *samples, const Result *result,
                     const char *label)
{
  compare_all_with_oracle (recipe, samples, result, 1, label);
}
