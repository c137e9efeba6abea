#include "cli/calibrate/defects.h"

#include "cli/calibrate/exposures.h"
#include "image/file.h"
#include "pipeline/words.h"

#include <math.h>
#include <string.h>

/* A defect is further from its neighbours' median than all of these. */
#define LEAST_DEVIATIONS 7
#define LEAST_SHARE 0.1
#define LEAST_COUNTS 2.5

/* A picture shows a scene if a larger share of it stands out, or lies at an edge: where the median
 * changes by EDGE_STEP within EDGE_PIXELS, which is steeper than vignetting or dust. */
#define MOST_UNEVEN 0.01
#define EDGE_STEP 0.25
#define EDGE_PIXELS 8

#define N_PROBES 100003

/* Of the nearest samples at the same site of a mosaic, which in a line scan are along its row. */
static float
find_local_median (const GgPicture *picture, gsize sample)
{
  gssize n = picture->n_channels, width = picture->width, height = picture->height;
  gssize x = (gssize) sample / n % width, y = (gssize) sample / n / width;
  float sorted[8];
  int count = 0;

  for (gssize k = 0; k < 9; k++) {
    gssize dx = 2 * (height > 1 ? k % 3 - 1 : k - 4), dy = height > 1 ? 2 * (k / 3 - 1) : 0;
    if (k == 4 || x + dx < 0 || x + dx >= width || y + dy < 0 || y + dy >= height)
      continue;
    float value =
        gg_picture_get_sample (picture, (gsize) ((gssize) sample + (dy * width + dx) * n));
    int at = count++;
    for (; at > 0 && sorted[at - 1] > value; at--)
      sorted[at] = sorted[at - 1];
    sorted[at] = value;
  }
  return count == 0 ? gg_picture_get_sample (picture, sample)
                    : (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

static gint
compare_floats (gconstpointer a, gconstpointer b)
{
  return (*(const float *) a > *(const float *) b) - (*(const float *) a < *(const float *) b);
}

/* It visits every site and channel. */
static gsize
find_probe_step (const GgPicture *picture)
{
  return gg_picture_count_samples (picture) / N_PROBES / 6 * 6 + 1;
}

/* The standard deviation of sound pixels from that median, which defects do not move. */
static double
estimate_deviation (const GgPicture *picture)
{
  g_autoptr (GArray) distances = g_array_new (FALSE, FALSE, sizeof (float));
  gsize count = gg_picture_count_samples (picture);

  for (gsize i = 0; i < count; i += find_probe_step (picture)) {
    float distance = fabsf (gg_picture_get_sample (picture, i) - find_local_median (picture, i));
    g_array_append_val (distances, distance);
  }
  g_array_sort (distances, compare_floats);
  return 1.4826 * g_array_index (distances, float, distances->len / 2);
}

static double
find_least_distance (const GgPicture *picture)
{
  return MAX (LEAST_DEVIATIONS * estimate_deviation (picture), LEAST_COUNTS);
}

static double
measure_share_of_edges (const GgPicture *picture)
{
  gsize count = gg_picture_count_samples (picture), step = find_probe_step (picture), n_edges = 0;
  gsize diagonal =
      EDGE_PIXELS * (picture->height > 1 ? (gsize) picture->width + 1 : 1) * picture->n_channels;
  double least = find_least_distance (picture);

  for (gsize i = 0; i + diagonal < count; i += step) {
    double here = find_local_median (picture, i), there = find_local_median (picture, i + diagonal);
    n_edges += i / picture->n_channels % picture->width + EDGE_PIXELS < picture->width &&
               fabs (here - there) > MAX (least, EDGE_STEP * MAX (here, there));
  }
  return (double) (n_edges * step) / (double) count;
}

static void
mark_defects (const GgPicture *picture, Calibration *calibration, GgPicture *map)
{
  double least = find_least_distance (picture);

  for (gsize i = 0; i < gg_picture_count_samples (picture); i++) {
    double median = find_local_median (picture, i);
    double distance = fabs (gg_picture_get_sample (picture, i) - median);
    guint8 *mark = (guint8 *) map->data + i / picture->n_channels;

    if (distance > MAX (least, LEAST_SHARE * median))
      *mark = 255;
    calibration->error_before = MAX (calibration->error_before, distance);
    if (*mark == 0)
      calibration->error_left = MAX (calibration->error_left, distance);
  }
}

static gboolean
mark_defects_of_file (const char *path, Calibration *calibration, GgPicture *map, GError **error)
{
  g_autoptr (GgPicture) picture = gg_file_read (path, error);

  if (picture == NULL)
    return FALSE;
  if (picture->width != map->width || picture->height != map->height)
    return gg_fail (error, GG_ERROR_INVALID,
                    "%s is %ux%u, and the frames %ux%u; find defects with the region that it was "
                    "taken with",
                    path, picture->width, picture->height, map->width, map->height);
  mark_defects (picture, calibration, map);
  return TRUE;
}

gboolean
make_defect_map (Calibration *calibration, GError **error)
{
  g_auto (GStrv) words = gg_pipeline_split (calibration->pipeline, error);
  g_autoptr (GgPicture) mean =
      words != NULL ? find_mean_exposure (calibration->exposures, error) : NULL;
  g_autoptr (GgPicture) map =
      mean != NULL ? gg_picture_new (mean->width, mean->height, 1, GG_SAMPLE_U8, error) : NULL;
  gsize n_defects = 0;

  if (map == NULL)
    return FALSE;
  gsize n_pixels = gg_picture_count_samples (map);
  memset (map->data, 0, n_pixels);
  for (CalibrationKind kind = CALIBRATE_DARK; kind <= CALIBRATE_FLAT; kind++) {
    const char *path = gg_words_find (words, calibration_names[kind]);
    if (path != NULL && !mark_defects_of_file (path, calibration, map, error))
      return FALSE;
  }
  mark_defects (mean, calibration, map);

  for (gsize i = 0; i < n_pixels; i++)
    n_defects += ((guint8 *) map->data)[i] != 0;
  double share = MAX ((double) n_defects / (double) n_pixels, measure_share_of_edges (mean));
  if (share > MOST_UNEVEN)
    return gg_fail (error, GG_ERROR_INVALID,
                    "%.1f%% of the pixels stand out, so the frames show a scene; cap the lens, or "
                    "show it an even light",
                    100 * share);
  calibration->unit = "counts";
  calibration->report = g_strdup_printf (
      "%zu of %zu pixels are defects, up to %.4g counts from their neighbours. The error left is "
      "at most %.3g counts.",
      n_defects, n_pixels, n_defects > 0 ? calibration->error_before : 0, calibration->error_left);
  return gg_file_write (calibration->out, map, error);
}
