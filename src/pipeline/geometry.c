#include "pipeline/geometry.h"

#include "base/error.h"
#include "warp.h"

/* The part of the warped image that is kept, in input pixels. */
static gboolean
find_crop (const GgPlan *plan, const GgJob *job, GgRect *crop, GError **error)
{
  const GgSetting *setting = &plan->pipeline->settings[GG_KEY_CROP];
  const GgPicture *table = plan->pipeline->settings[GG_KEY_REMAP].picture;
  guint width = table != NULL ? table->width : (guint) job->input.width;
  guint full_height = table != NULL ? table->height : plan->layout.height;
  int height = table != NULL ? (int) table->height : job->input.height;
  const double *n = setting->numbers;

  *crop = (GgRect){0, 0, (int) width, height};
  if (!setting->is_given)
    return TRUE;
  if (n[2] + n[0] > width || n[3] + n[1] > full_height || n[3] >= height)
    return gg_fail (error, GG_ERROR_INVALID,
                    "crop=%s ends at column %.0f and row %.0f, outside the image of %ux%d",
                    setting->text, n[2] + n[0], n[3] + n[1], width, height);
  *crop = (GgRect){(int) n[2], (int) n[3], (int) n[0], MIN ((int) n[1], height - (int) n[3])};
  return TRUE;
}

static void
orient (const GgSetting *settings, GgGeometry *geometry)
{
  const GgSetting *flip = &settings[GG_KEY_FLIP], *rotate = &settings[GG_KEY_ROTATE];

  geometry->transpose = rotate->is_given && rotate->keyword != GG_ROTATE_180;
  geometry->mirror_x = (flip->is_given && flip->keyword != GG_FLIP_V) !=
                       (rotate->is_given && rotate->keyword != GG_ROTATE_90);
  geometry->mirror_y = (flip->is_given && flip->keyword != GG_FLIP_H) !=
                       (rotate->is_given && rotate->keyword != GG_ROTATE_270);
}

static int
scale_side (gint64 side, gint64 to, gint64 from)
{
  return (int) MAX ((2 * side * to + from) / (2 * from), 1);
}

/* Fits an upright image of width x height into the output. */
static void
fit (const GgSetting *settings, int width, int height, GgWrite *write, GgRect *content)
{
  const GgSetting *resize = &settings[GG_KEY_RESIZE];

  write->width = resize->is_given ? (int) resize->numbers[0] : width;
  write->height = resize->is_given ? (int) resize->numbers[1] : height;
  *content = (GgRect){0, 0, write->width, write->height};
  if (settings[GG_KEY_FIT].keyword != GG_FIT_LETTERBOX)
    return;

  if ((gint64) width * write->height > (gint64) height * write->width)
    content->height = scale_side (height, write->width, width);
  else
    content->width = scale_side (width, write->height, height);
  content->x = (write->width - content->width) / 2;
  content->y = (write->height - content->height) / 2;
}

gboolean
gg_geometry_lay_out (const GgPlan *plan, GgJob *job, GError **error)
{
  const GgSetting *settings = plan->pipeline->settings;
  GgGeometry *geometry = &job->geometry;
  GgRect crop, whole = {0, 0, job->input.width, job->input.height};

  if (!find_crop (plan, job, &crop, error))
    return FALSE;

  /* A warp may reach any pixel; otherwise only the crop is developed. */
  const GgRect *region = geometry->warp != GG_WARP_NONE ? &whole : &crop;
  int n = job->develop.method == GG_METHOD_BIN2 ? 2 : 1;
  int width = MIN (crop.width, region->width), height = MIN (crop.height, region->height);
  if (width < n || height < n)
    return gg_fail (error, GG_ERROR_INVALID, "demosaic=bin2 needs 2x2 pixels or more, not %dx%d",
                    width, height);

  job->develop.x = region->x;
  job->develop.y = region->y;
  job->develop.width = region->width / n;
  job->develop.height = region->height / n;
  geometry->binning = n;
  geometry->crop_x = crop.x;
  geometry->crop_y = crop.y;
  geometry->width = crop.width / n;
  geometry->height = crop.height / n;
  orient (settings, geometry);
  fit (settings, geometry->transpose ? geometry->height : geometry->width,
       geometry->transpose ? geometry->width : geometry->height, &job->write, &geometry->content);
  geometry->is_active = geometry->warp != GG_WARP_NONE || geometry->transpose ||
                        geometry->mirror_x || geometry->mirror_y ||
                        job->write.width != geometry->width ||
                        job->write.height != geometry->height;
  return TRUE;
}

/* Interpolates in the table, and extends it beyond its edges. */
static void
look_up (const GgPicture *table, double *x, double *y)
{
  gsize left = (gsize) fmax (fmin (*x, table->width - 2.0), 0);
  gsize top = (gsize) fmax (fmin (*y, table->height - 2.0), 0);
  double dx = *x - (double) left, dy = *y - (double) top;

  *x = *y = 0;
  for (gsize i = 0; i < 4; i++) {
    gsize at =
        MIN (top + i / 2, table->height - 1) * table->width + MIN (left + i % 2, table->width - 1);
    double weight = (i % 2 ? dx : 1 - dx) * (i / 2 ? dy : 1 - dy);
    *x += weight * gg_picture_get_sample (table, 2 * at);
    *y += weight * gg_picture_get_sample (table, 2 * at + 1);
  }
}

void
gg_geometry_trace (const GgPlan *plan, const GgJob *job, double *x, double *y)
{
  const GgGeometry *g = &job->geometry;
  /* From 0 to 1 between the outer edges of the picture. */
  double across = (*x + 0.5 - g->content.x) / g->content.width;
  double down = (*y + 0.5 - g->content.y) / g->content.height;
  double u = g->transpose ? down : across, v = g->transpose ? across : down;

  *x = g->crop_x + (g->mirror_x ? 1 - u : u) * g->width * g->binning - 0.5;
  *y = g->crop_y + (g->mirror_y ? 1 - v : v) * g->height * g->binning - 0.5;
  if (plan->pipeline->settings[GG_KEY_CALIBRATION].is_given) {
    gg_camera_model_distort (&plan->camera_model, x, y);
  } else if (g->warp == GG_WARP_TABLE) {
    look_up (plan->pipeline->settings[GG_KEY_REMAP].picture, x, y);
  } else if (g->warp == GG_WARP_LENS) {
    GgPoint point = gg_px_distort (&g->lens, (float) *x, (float) *y);
    *x = point.x;
    *y = point.y;
  }
}
