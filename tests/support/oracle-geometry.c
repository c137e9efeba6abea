/* Each step makes a whole new image. A last channel of ones goes through all of them, and so ends
 * as the share of each pixel that is picture. */
#include "support/oracle.h"

#include <math.h>
#include <string.h>

static void
replace (Raster **image, Raster *next)
{
  raster_free (*image);
  *image = next;
}

static void
copy_pixel (Raster *to, int x, int y, const Raster *from, int from_x, int from_y)
{
  memcpy (&AT (to, x, y, 0), &AT (from, from_x, from_y, 0), sizeof (double) * (gsize) from->n);
}

gboolean
oracle_is_warped (const Recipe *recipe)
{
  return recipe->lens[0] != 0 || recipe->table != NULL;
}

int
oracle_binning (const Recipe *recipe)
{
  return g_strcmp0 (recipe->demosaic, "bin2") == 0 || recipe->polar != NULL ? 2 : 1;
}

/* Where pixel (x, y) of the warped image comes from, both in input pixels. */
static void
look_back (const Recipe *recipe, double *x, double *y)
{
  const double *k = recipe->lens;
  double point[2] = {0, 0};

  if (recipe->table != NULL) {
    for (int i = 0; i < 8; i++)
      point[i % 2] += AT (recipe->table, i & 2 ? ceil (*x) : floor (*x),
                          i & 4 ? ceil (*y) : floor (*y), i % 2) /
                      4;
  } else if (recipe->is_fisheye) {
    double u = (*x - k[2]) / k[0], v = (*y - k[3]) / k[1], theta = atan (hypot (u, v));
    double radius = theta + k[4] * pow (theta, 3) + k[5] * pow (theta, 5) + k[6] * pow (theta, 7) +
                    k[7] * pow (theta, 9);
    point[0] = k[0] * radius * cos (atan2 (v, u)) + k[2];
    point[1] = k[1] * radius * sin (atan2 (v, u)) + k[3];
  } else {
    double u = (*x - k[2]) / k[0], v = (*y - k[3]) / k[1], r2 = u * u + v * v;
    double radial = (1 + k[4] * r2 + k[5] * r2 * r2 + k[8] * r2 * r2 * r2) /
                    (1 + k[9] * r2 + k[10] * r2 * r2 + k[11] * r2 * r2 * r2);
    point[0] = k[0] * (u * radial + 2 * k[6] * u * v + k[7] * (r2 + 2 * u * u)) + k[2];
    point[1] = k[1] * (v * radial + k[6] * (r2 + 2 * v * v) + 2 * k[7] * u * v) + k[3];
  }
  *x = point[0];
  *y = point[1];
}

static void
add_bilinear (Raster *to, int x, int y, const Raster *from, double from_x, double from_y)
{
  for (int k = 0; k < 4 && isfinite (from_x + from_y); k++) {
    int i = (int) floor (from_x) + k % 2, j = (int) floor (from_y) + k / 2;
    for (int c = 0; i >= 0 && j >= 0 && i < from->width && j < from->height && c < from->n; c++)
      AT (to, x, y, c) += (1 - fabs (from_x - i)) * (1 - fabs (from_y - j)) * AT (from, i, j, c);
  }
}

static Raster *
warp_and_crop (const Recipe *recipe, const Raster *image, const int *crop)
{
  int n = oracle_binning (recipe);
  Raster *result = raster_new (crop[0] / n, crop[1] / n, image->n);

  for (int y = 0; y < result->height; y++)
    for (int x = 0; x < result->width; x++) {
      double from_x = crop[2] + n * (x + 0.5) - 0.5, from_y = crop[3] + n * (y + 0.5) - 0.5;
      if (!oracle_is_warped (recipe)) {
        copy_pixel (result, x, y, image, crop[2] / n + x, crop[3] / n + y);
        continue;
      }
      look_back (recipe, &from_x, &from_y);
      add_bilinear (result, x, y, image, (from_x + 0.5) / n - 0.5, (from_y + 0.5) / n - 0.5);
    }
  return result;
}

static Raster *
flip (const Raster *image, const char *axes)
{
  Raster *result = raster_new (image->width, image->height, image->n);

  for (int y = 0; y < image->height; y++)
    for (int x = 0; x < image->width; x++)
      copy_pixel (result, strchr (axes, 'h') ? image->width - 1 - x : x,
                  strchr (axes, 'v') ? image->height - 1 - y : y, image, x, y);
  return result;
}

static Raster *
turn_clockwise (const Raster *image)
{
  Raster *result = raster_new (image->height, image->width, image->n);

  for (int y = 0; y < image->height; y++)
    for (int x = 0; x < image->width; x++)
      copy_pixel (result, image->height - 1 - y, x, image, x, y);
  return result;
}

static double
find_weight (int from, int n_from, int to, int n_to)
{
  double scale = (double) n_from / n_to;

  if (scale > 1)
    return fmax (fmin ((to + 1) * scale, from + 1) - fmax (to * scale, from), 0) / scale;
  return fmax (1 - fabs (fmin (fmax ((to + 0.5) * scale - 0.5, 0), n_from - 1) - from), 0);
}

/* Resizes the rows and transposes, so that two calls do both axes. */
static Raster *
resize_rows (const Raster *image, int width)
{
  Raster *result = raster_new (image->height, width, image->n);
  double scale = (double) image->width / width;

  for (int x = 0; x < width; x++)
    for (int from = MAX ((int) (x * scale) - 2, 0);
         from < MIN ((int) ((x + 1) * scale) + 3, image->width); from++) {
      double weight = find_weight (from, image->width, x, width);
      for (int i = 0; weight > 0 && i < image->height * image->n; i++)
        AT (result, i / image->n, x, i % image->n) +=
            weight * AT (image, from, i / image->n, i % image->n);
    }
  return result;
}

static Raster *
resize (const Recipe *recipe, const Raster *image)
{
  int width = recipe->resize[0], height = recipe->resize[1];

  if (recipe->letterbox) {
    width = MIN (width,
                 (int) fmax (round ((double) image->width * recipe->resize[1] / image->height), 1));
    height = MIN (
        height, (int) fmax (round ((double) image->height * recipe->resize[0] / image->width), 1));
  }

  g_autoptr (Raster) half = resize_rows (image, width), inner = resize_rows (half, height);
  Raster *result = raster_new (recipe->resize[0], recipe->resize[1], image->n);
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      copy_pixel (result, (result->width - width) / 2 + x, (result->height - height) / 2 + y, inner,
                  x, y);
  return result;
}

static Raster *
make_image (const Recipe *recipe, const Raster *image, const int *crop)
{
  Raster *result = raster_new (image->width, image->height, image->n + 1);

  for (int y = 0; y < image->height; y++)
    for (int x = 0; x < image->width; x++) {
      copy_pixel (result, x, y, image, x, y);
      AT (result, x, y, image->n) = 1;
    }
  replace (&result, warp_and_crop (recipe, result, crop));
  if (recipe->flip != NULL)
    replace (&result, flip (result, recipe->flip));
  for (int degrees = 0; degrees < recipe->rotate; degrees += 90)
    replace (&result, turn_clockwise (result));
  if (recipe->resize[0] != 0)
    replace (&result, resize (recipe, result));
  return result;
}

/* Moves a tile on along one axis, unless it is the last. */
static gboolean
step_tile (const Recipe *recipe, const int *crop, int *tile, int axis)
{
  int n = oracle_binning (recipe), last = crop[2 + axis] + (crop[axis] - tile[axis]) / n * n;

  if (tile[2 + axis] == last)
    return FALSE;
  tile[2 + axis] = MIN (tile[2 + axis] + tile[axis] - recipe->tiles[2], last);
  return TRUE;
}

GPtrArray *
oracle_geometry (const Recipe *recipe, const GPtrArray *components)
{
  GPtrArray *images = g_ptr_array_new_with_free_func ((GDestroyNotify) raster_free);
  const int whole[] = {recipe->table ? recipe->table->width : recipe->width,
                       recipe->table ? recipe->table->height : recipe->height, 0, 0};
  const int *crop = recipe->crop[0] ? recipe->crop : whole,
            *size = recipe->tiles[0] ? recipe->tiles : crop;
  int tile[] = {size[0], MIN (size[1], crop[1]), crop[2], crop[3]};

  do {
    tile[2] = crop[2];
    do {
      for (guint i = 0; i < components->len; i++)
        g_ptr_array_add (images, make_image (recipe, components->pdata[i], tile));
    } while (step_tile (recipe, crop, tile, 0));
  } while (step_tile (recipe, crop, tile, 1));
  return images;
}
