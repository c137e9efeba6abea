#include "pipeline/geometry.h"

#include "base/error.h"

#include <math.h>

/* The part of the warped image that is kept, in input pixels. */
static gboolean
find_crop (const GgPlan *plan, const GgJob *job, GgRect *crop, GError **error)
{
  const GgSetting *setting = &plan->pipeline->settings[GG_KEY_CROP];
  const GgPicture *table = plan->pipeline->settings[GG_KEY_REMAP].picture;
  guint width = table != NULL ? table->width : (guint) job->input.width;
  guint full_height =
      table != NULL ? table->height : plan->layout.height + (guint) job->overlap.n_rows;
  int height = table != NULL ? (int) table->height : gg_plan_count_rows (job);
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

static int
count_steps (int last, int step)
{
  return (last + step - 1) / step + 1;
}

/* Narrows `crop` to the first tile. Like a crop, that ends early in a short frame. */
static gboolean
cut_tiles (const GgPlan *plan, GgJob *job, GgRect *crop, GError **error)
{
  const GgSetting *setting = &plan->pipeline->settings[GG_KEY_TILES];
  int width = (int) setting->numbers[0], height = (int) setting->numbers[1];
  int overlap = (int) setting->numbers[2], cell = job->geometry.binning;
  GgTiles *tiles = &job->geometry.tiles;

  if (job == &plan->job && (width > crop->width || height > crop->height))
    return gg_fail (error, GG_ERROR_INVALID,
                    "tiles=%s is larger than the image of %dx%d; choose smaller tiles, and enlarge "
                    "them with resize= if need be",
                    setting->text, crop->width, crop->height);
  tiles->step_x = width - overlap;
  tiles->step_y = height - overlap;
  tiles->last_x = (crop->width - width) / cell * cell;
  tiles->last_y = MAX (crop->height - height, 0) / cell * cell;
  tiles->n_across = count_steps (tiles->last_x, tiles->step_x);
  tiles->n_down = count_steps (tiles->last_y, tiles->step_y);
  if ((gint64) tiles->n_across * tiles->n_down > GG_MAX_TILES)
    return gg_fail (error, GG_ERROR_LIMIT,
                    "tiles=%s makes %d by %d tiles, above the limit of %d; choose larger tiles or "
                    "less overlap",
                    setting->text, tiles->n_across, tiles->n_down, GG_MAX_TILES);
  crop->width = width;
  crop->height = MIN (crop->height, height);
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
  GgRect crop, whole = {0, 0, job->input.width, gg_plan_count_rows (job)};
  gboolean is_polar = job->develop.method == GG_METHOD_POLAR;
  int n = is_polar || job->develop.method == GG_METHOD_BIN2 ? 2 : 1;

  geometry->binning = n;
  if (!find_crop (plan, job, &crop, error) ||
      (settings[GG_KEY_TILES].is_given && !cut_tiles (plan, job, &crop, error)))
    return FALSE;

  /* A warp may reach any pixel, and sharpening those around the crop. */
  gboolean needs_whole = geometry->warp != GG_WARP_NONE || job->develop.sharpen > 0;
  const GgRect *region = needs_whole ? &whole : &crop;
  int width = MIN (crop.width, region->width), height = MIN (crop.height, region->height);
  if (width < n || height < n)
    return gg_fail (error, GG_ERROR_INVALID, "%s needs 2x2 pixels or more, not %dx%d",
                    is_polar ? "polar=" : "demosaic=bin2", width, height);
  if (needs_whole && geometry->warp == GG_WARP_NONE) {
    crop.x -= crop.x % n;
    crop.y -= crop.y % n;
  }

  job->develop.x = region->x;
  job->develop.y = region->y;
  job->develop.width = region->width / n;
  job->develop.height = region->height / n;
  geometry->crop_x = crop.x;
  geometry->crop_y = crop.y;
  geometry->width = crop.width / n;
  geometry->height = crop.height / n;
  orient (settings, geometry);
  fit (settings, geometry->transpose ? geometry->height : geometry->width,
       geometry->transpose ? geometry->width : geometry->height, &job->write, &geometry->content);
  geometry->may_resize = settings[GG_KEY_RESIZE].is_given;
  geometry->is_active = needs_whole || geometry->transpose || geometry->mirror_x ||
                        geometry->mirror_y || job->write.width != geometry->width ||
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

static void
distort (const GgGeometry *geometry, double *x, double *y)
{
  const GgLens *l = &geometry->lens;
  gboolean is_fisheye = geometry->warp == GG_WARP_FISHEYE;
  GgCameraModel model = {.is_fisheye = is_fisheye,
                         .coefficients = {l->k1, l->k2, is_fisheye ? l->k3 : l->p1,
                                          is_fisheye ? l->k4 : l->p2, l->k3, l->k4, l->k5, l->k6},
                         .to_ray = {1.0 / l->fx, 0, (double) -l->cx / l->fx, 0, 1.0 / l->fy,
                                    (double) -l->cy / l->fy, 0, 0, 1},
                         .to_pixel = {l->fx, 0, l->cx, 0, l->fy, l->cy, 0, 0, 1}};

  gg_camera_model_distort (&model, x, y);
}

GgRect
gg_geometry_find_tile (const GgJob *job, guint tile)
{
  const GgGeometry *g = &job->geometry;
  int n_across = MAX (g->tiles.n_across, 1);

  return (GgRect){g->crop_x + MIN ((int) tile % n_across * g->tiles.step_x, g->tiles.last_x),
                  g->crop_y + MIN ((int) tile / n_across * g->tiles.step_y, g->tiles.last_y),
                  g->width * g->binning, g->height * g->binning};
}

void
gg_geometry_trace_tile (const GgPlan *plan, const GgJob *job, guint tile, double *x, double *y)
{
  const GgGeometry *g = &job->geometry;
  GgRect crop = gg_geometry_find_tile (job, tile);
  /* From 0 to 1 between the outer edges of the picture. */
  double across = (*x + 0.5 - g->content.x) / g->content.width;
  double down = (*y + 0.5 - g->content.y) / g->content.height;
  double u = g->transpose ? down : across, v = g->transpose ? across : down;

  *x = crop.x + (g->mirror_x ? 1 - u : u) * crop.width - 0.5;
  *y = crop.y + (g->mirror_y ? 1 - v : v) * crop.height - 0.5;
  if (plan->pipeline->settings[GG_KEY_CALIBRATION].is_given) {
    gg_camera_model_distort (&plan->camera_model, x, y);
  } else if (g->warp == GG_WARP_TABLE) {
    look_up (plan->pipeline->settings[GG_KEY_REMAP].picture, x, y);
  } else if (g->warp != GG_WARP_NONE) {
    distort (g, x, y);
  }
  *y -= gg_plan_count_rows (job) - job->input.height;
}
