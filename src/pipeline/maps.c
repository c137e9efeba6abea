#include "pipeline/maps.h"

#include "base/error.h"

#include <math.h>

/* Cameras round their largest region down. */
#define MAX_MARGIN 32

static const GgKey map_keys[] = {GG_KEY_DARK, GG_KEY_FLAT, GG_KEY_DEFECTS};

typedef enum {
  FIT_NONE,
  FIT_FRAME,
  FIT_BINNED_SENSOR,
  FIT_SENSOR,
} Fit;

static gboolean
covers_axis (guint side, guint step, const GgLayout *layout, int index)
{
  const GgAxis *axis = &layout->readout.axes[index];
  guint64 end =
      index == 0 ? (guint64) layout->x + layout->width : (guint64) layout->y + layout->height;
  gint64 whole = axis->extent / gg_axis_get_step (axis), length = side / step;

  return layout->readout.has_sensor && (guint64) length >= end &&
         (whole == 0 || ABS (length - whole) <= MAX_MARGIN);
}

static Fit
find_fit_of_size (const GgLayout *layout, guint width, guint height)
{
  const GgAxis *axes = layout->readout.axes;

  if (width == layout->width && height == layout->height)
    return FIT_FRAME;
  if (covers_axis (width, gg_axis_get_step (&axes[0]), layout, 0) &&
      covers_axis (height, gg_axis_get_step (&axes[1]), layout, 1))
    return FIT_SENSOR;
  return covers_axis (width, 1, layout, 0) && covers_axis (height, 1, layout, 1) ? FIT_BINNED_SENSOR
                                                                                 : FIT_NONE;
}

/* A map of one row applies to every row, so only its width counts. */
static Fit
find_fit (const GgLayout *layout, const GgPicture *map)
{
  if (map->height > 1)
    return find_fit_of_size (layout, map->width, map->height);
  if (map->width == layout->width)
    return FIT_FRAME;
  if (covers_axis (map->width, gg_axis_get_step (&layout->readout.axes[0]), layout, 0))
    return FIT_SENSOR;
  return covers_axis (map->width, 1, layout, 0) ? FIT_BINNED_SENSOR : FIT_NONE;
}

static gboolean
check_map (const GgPlan *plan, GgKey key, GError **error)
{
  const GgSetting *setting = &plan->pipeline->settings[key];
  const GgPicture *map = setting->picture;
  const GgAxis *axes = plan->layout.readout.axes;
  guint n_planes = (guint) plan->job.input.n_planes;
  g_autofree char *sensor = axes[0].extent > 0 ? g_strdup_printf (", of a sensor of %ux%u",
                                                                  axes[0].extent, axes[1].extent)
                                               : NULL;

  if (find_fit (&plan->layout, map) == FIT_NONE)
    return gg_fail (error, GG_ERROR_INVALID, "%s=%s is %ux%u, but the input is %ux%u%s",
                    gg_key_get_name (key), setting->text, map->width, map->height,
                    plan->layout.width, plan->layout.height, sensor != NULL ? sensor : "");
  if (map->was_turned && (plan->job.input.is_mosaic || plan->job.input.is_polarized))
    return gg_fail (
        error, GG_ERROR_INVALID,
        "%s=%s has an orientation tag, which would change a mosaic's pattern; save it without",
        gg_key_get_name (key), setting->text);
  if (key != GG_KEY_DEFECTS && MIN (map->n_channels, 3) != n_planes)
    return gg_fail (error, GG_ERROR_INVALID,
                    "%s=%s has %u channels, but %s has %u; make it with `gpugrab grab --average`",
                    gg_key_get_name (key), setting->text, map->n_channels, plan->layout.info->name,
                    n_planes);
  return TRUE;
}

/* The maps share one size: the sensor's if all of them cover that, and otherwise the frame's. */
static gboolean
measure_maps (GgPlan *plan, GError **error)
{
  const GgAxis *axes = plan->layout.readout.axes;
  guint width = G_MAXUINT, height = G_MAXUINT;
  gboolean has_frames_size = FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (map_keys); i++) {
    const GgPicture *map = plan->pipeline->settings[map_keys[i]].picture;
    if (map == NULL)
      continue;
    if (!check_map (plan, map_keys[i], error))
      return FALSE;
    Fit fit = find_fit (&plan->layout, map);
    has_frames_size |= fit == FIT_FRAME;
    width = MIN (width, map->width / (fit == FIT_SENSOR ? gg_axis_get_step (&axes[0]) : 1));
    if (map->height > 1)
      height = MIN (height, map->height / (fit == FIT_SENSOR ? gg_axis_get_step (&axes[1]) : 1));
  }
  plan->do_maps_cover_sensor = !has_frames_size && width != G_MAXUINT;
  plan->map_width = plan->do_maps_cover_sensor ? width : plan->layout.width;
  plan->are_maps_one_row = height == G_MAXUINT && width != G_MAXUINT;
  plan->map_height = plan->are_maps_one_row       ? 1
                     : plan->do_maps_cover_sensor ? height
                                                  : plan->layout.height;
  return TRUE;
}

/* The `k`th of the sensor's pixels that a binned one is made of. A mosaic is binned by colour. */
static gsize
unbin (const GgAxis *axis, gsize place, guint k, gsize cell, guint side)
{
  return MIN ((place / cell * gg_axis_get_step (axis) + k) * cell + place % cell, side - 1);
}

/* What a file has for one sample of the plan's maps: the mean of all that is binned into it. */
static float
read_map (const GgPlan *plan, const GgPicture *map, Fit fit, gsize pixel, gsize channel)
{
  static const GgAxis as_it_is[2];
  const GgAxis *axes = fit == FIT_SENSOR ? plan->layout.readout.axes : as_it_is;
  gboolean is_cut = fit != FIT_FRAME && !plan->do_maps_cover_sensor;
  gsize x = pixel % plan->map_width + (is_cut ? plan->layout.x : 0),
        y = pixel / plan->map_width + (is_cut ? plan->layout.y : 0);
  guint across = MAX (axes[0].binning, 1), count = across * MAX (axes[1].binning, 1);
  gsize cell = (plan->job.input.is_mosaic ? 2u : 1u) << plan->job.input.is_polarized;
  float sum = 0;

  for (guint k = 0; k < count; k++)
    sum += gg_picture_get_sample (map,
                                  (unbin (&axes[1], y, k / across, cell, map->height) * map->width +
                                   unbin (&axes[0], x, k % across, cell, map->width)) *
                                          map->n_channels +
                                      channel);
  return sum / (float) count;
}

static gpointer
allocate (GgAuxiliary *auxiliary, gsize size, GError **error)
{
  *auxiliary = (GgAuxiliary){size, g_try_malloc0 (size)};
  if (auxiliary->contents == NULL)
    gg_set_error (error, GG_ERROR_NO_MEMORY, "No memory for a map of %zu bytes", size);
  return auxiliary->contents;
}

static gsize
count_entries (const GgPlan *plan)
{
  return (gsize) plan->job.input.n_planes * plan->map_width * plan->map_height;
}

/* Loads the dark frame into the entries, or the flat frame in place of their gains. */
static gboolean
load_counts (const GgPlan *plan, GgKey key, float highest, GgMapEntry *entries, GError **error)
{
  const GgSetting *setting = &plan->pipeline->settings[key];
  const GgPicture *map = setting->picture;
  gsize n_planes = (gsize) plan->job.input.n_planes, n_entries = count_entries (plan);
  Fit fit = find_fit (&plan->layout, map);

  for (gsize i = 0; i < n_entries; i++) {
    gsize pixel = i / n_planes;
    float counts = read_map (plan, map, fit, pixel, i % n_planes);

    *(key == GG_KEY_DARK ? &entries[i].dark : &entries[i].gain) = counts;
    if (!(fabsf (counts) <= highest))
      return gg_fail (error, GG_ERROR_INVALID,
                      "%s=%s holds %g at (%zu, %zu), but %s has counts up to %g; make it with "
                      "`gpugrab grab --average` or output=samples",
                      gg_key_get_name (key), setting->text, counts, pixel % plan->map_width,
                      pixel / plan->map_width, plan->layout.info->name, plan->job.input.highest);
  }
  return TRUE;
}

static int
find_channel (const GgPlan *plan, gsize sample)
{
  const GgInput *in = &plan->job.input;
  /* The pattern is that of the frame's corner. */
  int x = (int) (sample % plan->map_width + (plan->do_maps_cover_sensor ? plan->layout.x : 0));
  int y = (int) (sample / plan->map_width + (plan->do_maps_cover_sensor ? plan->layout.y : 0));

  if (plan->pipeline->settings[GG_KEY_FLAT].picture->height == 1)
    y = 0;
  x >>= in->is_polarized;
  y >>= in->is_polarized;
  return in->is_mosaic ? ((x ^ in->red_x) & 1) + ((y ^ in->red_y) & 1)
                       : (int) (sample % (gsize) in->n_planes);
}

/* Turns the flat frame into gains that bring each sample to the mean of its colour, so that the
 * lamp's colour does not become a white balance. */
static gboolean
load_gains (const GgPlan *plan, GgMapEntry *entries, GError **error)
{
  float black = plan->job.correction.black;
  gboolean subtracts = plan->pipeline->settings[GG_KEY_DARK].is_given || black != 0;
  gsize count = count_entries (plan);
  double sums[3] = {0}, counts[3] = {0};

  /* With nothing to subtract, the flat frame's scale does not matter. */
  if (!load_counts (plan, GG_KEY_FLAT, subtracts ? plan->job.input.highest : G_MAXFLOAT, entries,
                    error))
    return FALSE;

  for (gsize i = 0; i < count; i++) {
    int channel = find_channel (plan, i);
    entries[i].gain = (float) ((double) entries[i].gain - black - entries[i].dark);
    sums[channel] += MAX (entries[i].gain, 0);
    counts[channel]++;
  }
  if (sums[0] + sums[1] + sums[2] <= 0)
    return gg_fail (error, GG_ERROR_INVALID,
                    "flat=%s is nowhere brighter than the dark frame and black level",
                    plan->pipeline->settings[GG_KEY_FLAT].text);
  for (gsize i = 0; i < count; i++) {
    int channel = find_channel (plan, i);
    float flat = entries[i].gain;
    entries[i].gain = flat > 0 ? (float) MIN (sums[channel] / counts[channel] / flat, 1e9) : 1;
  }
  return TRUE;
}

static void
mark_defects (const GgPlan *plan, GgMapEntry *entries)
{
  const GgPicture *map = plan->pipeline->settings[GG_KEY_DEFECTS].picture;
  gsize n_planes = (gsize) plan->job.input.n_planes, n_colours = map->n_channels >= 3 ? 3 : 1;
  Fit fit = find_fit (&plan->layout, map);

  for (gsize pixel = 0; pixel < (gsize) plan->map_width * plan->map_height; pixel++) {
    gboolean is_defect = FALSE;

    for (gsize c = 0; c < n_colours; c++)
      is_defect |= read_map (plan, map, fit, pixel, c) != 0;
    for (gsize i = pixel * n_planes; is_defect && i < (pixel + 1) * n_planes; i++)
      entries[i].gain = -entries[i].gain;
  }
}

static gboolean
pack_maps (GgPlan *plan, GError **error)
{
  const GgSetting *settings = plan->pipeline->settings;
  gsize count = count_entries (plan);

  if (!settings[GG_KEY_DARK].is_given && !settings[GG_KEY_FLAT].is_given &&
      !settings[GG_KEY_DEFECTS].is_given)
    return TRUE;
  GgMapEntry *entries =
      allocate (&plan->auxiliaries[GG_AUXILIARY_MAPS], count * sizeof (GgMapEntry), error);
  if (entries == NULL)
    return FALSE;
  for (gsize i = 0; i < count; i++)
    entries[i].gain = 1;
  if ((settings[GG_KEY_DARK].is_given &&
       !load_counts (plan, GG_KEY_DARK, plan->job.input.highest, entries, error)) ||
      (settings[GG_KEY_FLAT].is_given && !load_gains (plan, entries, error)))
    return FALSE;
  if (settings[GG_KEY_DEFECTS].is_given)
    mark_defects (plan, entries);
  return TRUE;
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

  float *table = allocate (&plan->auxiliaries[GG_AUXILIARY_TABLE], count * sizeof (float), error);
  for (gsize i = 0; table != NULL && i < count; i++)
    table[i] = gg_picture_get_sample (map, i);
  return table != NULL;
}

/* lens= says whose pixels the model is in. Without it, the file's image size does. */
static gboolean
fit_camera_model (GgPlan *plan, GError **error)
{
  const GgSetting *settings = plan->pipeline->settings, *lens = &settings[GG_KEY_LENS];
  const GgLayout *layout = &plan->layout;
  GgCameraModel *model = &plan->camera_model;

  *model = plan->pipeline->camera_model;
  Fit fit = lens->is_given      ? (lens->keyword == GG_LENS_SENSOR ? FIT_SENSOR : FIT_FRAME)
            : model->width == 0 ? FIT_FRAME
                                : find_fit_of_size (layout, model->width, model->height);
  if (fit == FIT_NONE)
    return gg_fail (error, GG_ERROR_INVALID,
                    "calibration=%s is of images of %ux%u, but the input is %ux%u; calibrate at "
                    "that size, or add lens=frame to use its numbers as they are",
                    settings[GG_KEY_CALIBRATION].text, model->width, model->height, layout->width,
                    layout->height);
  plan->does_table_follow_sensor = fit != FIT_FRAME;
  for (int axis = 0; axis < 2 && fit != FIT_FRAME; axis++) {
    const GgAxis *readout = fit == FIT_SENSOR ? &layout->readout.axes[axis] : &(GgAxis){0};
    double step = gg_axis_get_step (readout);

    gg_camera_model_resample (model, axis, step,
                              step * (axis == 0 ? layout->x : layout->y) +
                                  gg_axis_get_centre (readout));
  }
  return TRUE;
}

static gboolean
make_table (GgPlan *plan, GError **error)
{
  gsize width = plan->layout.width, height = plan->layout.height;
  float *table = fit_camera_model (plan, error)
                     ? allocate (&plan->auxiliaries[GG_AUXILIARY_TABLE],
                                 2 * width * height * sizeof (float), error)
                     : NULL;

  for (gsize row = 0; table != NULL && row < height; row++)
    for (gsize column = 0; column < width; column++) {
      double x = (double) column, y = (double) row;

      gg_camera_model_distort (&plan->camera_model, &x, &y);
      table[2 * (row * width + column)] = (float) x;
      table[2 * (row * width + column) + 1] = (float) y;
    }
  return table != NULL;
}

gboolean
gg_maps_prepare (GgPlan *plan, GError **error)
{
  const GgSetting *settings = plan->pipeline->settings;

  return measure_maps (plan, error) && pack_maps (plan, error) &&
         (!settings[GG_KEY_REMAP].is_given || load_table (plan, error)) &&
         (!settings[GG_KEY_CALIBRATION].is_given || make_table (plan, error));
}

void
gg_maps_aim (const GgPlan *plan, const GgLayout *layout, gpointer const *auxiliaries, GgJob *job)
{
  GgCorrection *correction = &job->correction;
  gsize pitch = plan->are_maps_one_row ? 0 : plan->map_width;
  gsize corner = plan->do_maps_cover_sensor ? layout->y * pitch + layout->x : 0;
  gsize sample = corner * (gsize) job->input.n_planes;

  correction->map_pitch = (int) pitch;
  correction->maps = auxiliaries[GG_AUXILIARY_MAPS] != NULL
                         ? (const GgMapEntry *) auxiliaries[GG_AUXILIARY_MAPS] + sample
                         : NULL;
}
