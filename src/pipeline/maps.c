#include "pipeline/maps.h"

#include "base/error.h"

#include <math.h>

static gboolean
check_size (const GgPlan *plan, GgKey key, GError **error)
{
  const GgSetting *setting = &plan->pipeline->settings[key];
  const GgPicture *map = setting->picture;
  guint n_planes = (guint) plan->job.input.n_planes;

  if (map->width != plan->layout.width || map->height != plan->layout.height)
    return gg_fail (error, GG_ERROR_INVALID,
                    "%s=%s is %ux%u, but the input is %ux%u; make it with the same region",
                    gg_key_get_name (key), setting->text, map->width, map->height,
                    plan->layout.width, plan->layout.height);
  if (key != GG_KEY_DEFECTS && MIN (map->n_channels, 3) != n_planes)
    return gg_fail (error, GG_ERROR_INVALID,
                    "%s=%s has %u channels, but %s has %u; make it with `gpugrab grab --average`",
                    gg_key_get_name (key), setting->text, map->n_channels, plan->layout.info->name,
                    n_planes);
  return TRUE;
}

static gpointer
allocate (GgNeed *need, gsize size, GError **error)
{
  *need = (GgNeed){size, g_try_malloc0 (size)};
  if (need->contents == NULL)
    gg_set_error (error, GG_ERROR_NO_MEMORY, "No memory for a map of %zu bytes", size);
  return need->contents;
}

/* Loads a dark or flat frame as floats, one per input sample. */
static gboolean
load_counts (GgPlan *plan, GgKey key, float highest, GgNeed *need, GError **error)
{
  const GgSetting *setting = &plan->pipeline->settings[key];
  const GgPicture *map = setting->picture;
  gsize n_planes = (gsize) plan->job.input.n_planes, count = n_planes * map->width * map->height;
  float *counts =
      check_size (plan, key, error) ? allocate (need, count * sizeof (float), error) : NULL;

  for (gsize i = 0; counts != NULL && i < count; i++) {
    gsize pixel = i / n_planes;
    counts[i] = gg_picture_get_sample (map, pixel * map->n_channels + i % n_planes);
    if (!(fabsf (counts[i]) <= highest))
      return gg_fail (error, GG_ERROR_INVALID,
                      "%s=%s holds %g at (%zu, %zu), but %s has counts up to %g; make it with "
                      "`gpugrab grab --average` or output=samples",
                      gg_key_get_name (key), setting->text, counts[i], pixel % map->width,
                      pixel / map->width, plan->layout.info->name, plan->job.input.highest);
  }
  return counts != NULL;
}

static int
find_channel (const GgInput *in, gsize sample)
{
  int x = (int) (sample % (gsize) in->width), y = (int) (sample / (gsize) in->width);
  return in->is_mosaic ? ((x ^ in->red_x) & 1) + ((y ^ in->red_y) & 1)
                       : (int) (sample % (gsize) in->n_planes);
}

/* Turns the flat frame into gains that bring each sample to the mean of its colour, so that the
 * lamp's colour does not become a white balance. */
static gboolean
load_gains (GgPlan *plan, GError **error)
{
  const GgInput *in = &plan->job.input;
  const float *dark = plan->needs[GG_NEED_DARK].contents;
  float black = plan->job.correction.black;
  GgNeed *need = &plan->needs[GG_NEED_GAIN];
  double sums[3] = {0}, counts[3] = {0};

  /* With nothing to subtract, the flat frame's scale does not matter. */
  if (!load_counts (plan, GG_KEY_FLAT, dark != NULL || black != 0 ? in->highest : G_MAXFLOAT, need,
                    error))
    return FALSE;

  float *flat = need->contents;
  gsize count = need->size / sizeof (float);
  for (gsize i = 0; i < count; i++) {
    flat[i] = (float) ((double) flat[i] - black - (dark != NULL ? dark[i] : 0));
    sums[find_channel (in, i)] += MAX (flat[i], 0);
    counts[find_channel (in, i)]++;
  }
  if (sums[0] + sums[1] + sums[2] <= 0)
    return gg_fail (error, GG_ERROR_INVALID,
                    "flat=%s is nowhere brighter than the dark frame and black level",
                    plan->pipeline->settings[GG_KEY_FLAT].text);
  for (gsize i = 0; i < count; i++) {
    int channel = find_channel (in, i);
    flat[i] = flat[i] > 0 ? (float) MIN (sums[channel] / counts[channel] / flat[i], 1e9) : 1;
  }
  return TRUE;
}

static gboolean
load_defects (GgPlan *plan, GError **error)
{
  const GgPicture *map = plan->pipeline->settings[GG_KEY_DEFECTS].picture;
  gsize count = (gsize) map->width * map->height, n_colours = map->n_channels >= 3 ? 3 : 1;
  guint8 *defects = check_size (plan, GG_KEY_DEFECTS, error)
                        ? allocate (&plan->needs[GG_NEED_DEFECTS], count, error)
                        : NULL;

  for (gsize i = 0; defects != NULL && i < count; i++)
    for (gsize c = 0; c < n_colours; c++)
      defects[i] |= gg_picture_get_sample (map, i * map->n_channels + c) != 0;
  return defects != NULL;
}

static gboolean
load_table (GgPlan *plan, GError **error)
{
  const GgSetting *setting = &plan->pipeline->settings[GG_KEY_REMAP];
  const GgPicture *map = setting->picture;
  gsize count = gg_picture_count_samples (map);

  if (map->n_channels != 2)
    return gg_fail (error, GG_ERROR_INVALID,
                    "remap=%s has shape (%u, %u, %u), but needs (height, width, 2); save "
                    "numpy.dstack((map_x, map_y))",
                    setting->text, map->height, map->width, map->n_channels);

  float *table = allocate (&plan->needs[GG_NEED_TABLE], count * sizeof (float), error);
  for (gsize i = 0; table != NULL && i < count; i++)
    table[i] = gg_picture_get_sample (map, i);
  return table != NULL;
}

gboolean
gg_maps_prepare (GgPlan *plan, GError **error)
{
  const GgSetting *settings = plan->pipeline->settings;

  return (!settings[GG_KEY_DARK].is_given ||
          load_counts (plan, GG_KEY_DARK, plan->job.input.highest, &plan->needs[GG_NEED_DARK],
                       error)) &&
         (!settings[GG_KEY_FLAT].is_given || load_gains (plan, error)) &&
         (!settings[GG_KEY_DEFECTS].is_given || load_defects (plan, error)) &&
         (!settings[GG_KEY_REMAP].is_given || load_table (plan, error));
}
