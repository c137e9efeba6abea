#include "support/oracle.h"

#include <math.h>

typedef struct {
  const Recipe *recipe;
  const Raster *mosaic;
  int colours[2][2];
  double full_scale;
} Sensor;

static int
reflect (int i, int n)
{
  while (n > 1 && (i < 0 || i >= n))
    i = i < 0 ? -i : 2 * (n - 1) - i;
  return n > 1 ? i : 0;
}

double
oracle_mirrored (const Raster *raster, int x, int y, int c)
{
  return AT (raster, reflect (x, raster->width), reflect (y, raster->height), c);
}

static inline double
sample (const Sensor *s, int x, int y)
{
  gboolean is_inside = x >= 0 && y >= 0 && x < s->mosaic->width && y < s->mosaic->height;
  return is_inside ? AT (s->mosaic, x, y, 0) : oracle_mirrored (s->mosaic, x, y, 0);
}

static int
colour (const Sensor *s, int x, int y)
{
  return s->colours[y & 1][x & 1];
}

static double
bilinear (const Sensor *s, int x, int y, int c)
{
  double sum = 0, count = 0;

  for (int j = -1; j <= 1; j++)
    for (int i = -1; i <= 1; i++)
      if (colour (s, x + i, y + j) == c) {
        sum += sample (s, x + i, y + j);
        count++;
      }
  return sum / count;
}

/* The filters as the paper draws them, in eighths. */
static double
malvar (const Sensor *s, int x, int y, int c)
{
  static const double green[5][5] = {
      {0, 0, -1, 0, 0}, {0, 0, 2, 0, 0}, {-1, 2, 4, 2, -1}, {0, 0, 2, 0, 0}, {0, 0, -1, 0, 0}};
  static const double in_row[5][5] = {{0, 0, 0.5, 0, 0},
                                      {0, -1, 0, -1, 0},
                                      {-1, 4, 5, 4, -1},
                                      {0, -1, 0, -1, 0},
                                      {0, 0, 0.5, 0, 0}};
  static const double opposite[5][5] = {{0, 0, -1.5, 0, 0},
                                        {0, 2, 0, 2, 0},
                                        {-1.5, 0, 6, 0, -1.5},
                                        {0, 2, 0, 2, 0},
                                        {0, 0, -1.5, 0, 0}};
  double sum = 0;

  for (int j = 0; j < 5; j++)
    for (int i = 0; i < 5; i++)
      sum += sample (s, x + i - 2, y + j - 2) * (c == 1                      ? green[j][i]
                                                 : colour (s, x + 1, y) == c ? in_row[j][i]
                                                 : colour (s, x, y + 1) == c ? in_row[i][j]
                                                                             : opposite[j][i]);
  return sum / 8;
}

/* Green minus the other colour, along the line through (x, y) in direction (dx, dy). */
static double
delta (const Sensor *s, int x, int y, int dx, int dy)
{
  static const double filter[] = {-1, 2, 2, 2, -1};
  double missing = 0;

  for (int k = -2; k <= 2; k++)
    missing += filter[k + 2] / 4 * sample (s, x + k * dx, y + k * dy);
  return colour (s, x, y) == 1 ? sample (s, x, y) - missing : missing - sample (s, x, y);
}

static double
find_difference (const Sensor *s, int x, int y)
{
  static const int directions[4][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
  double sum = 0, weights = 0;

  for (int d = 0; d < 4; d++) {
    int dx = directions[d][0], dy = directions[d][1];
    double gradient = 0, estimate = 0;
    for (int along = 0; along < 3; along++) {
      estimate += delta (s, x + along * dx, y + along * dy, dx, dy) / 3;
      for (int side = -1; side <= 1; side++) {
        int px = x + along * dx + side * dy, py = y + along * dy + side * dx;
        gradient +=
            fabs (delta (s, px - dx, py - dy, dx, dy) - delta (s, px + dx, py + dy, dx, dy));
      }
    }
    double weight = 1 / (pow (gradient * 255 / s->full_scale, 2) + 1e-4);
    sum += weight * estimate;
    weights += weight;
  }
  return sum / weights;
}

/* `differences` has a border of one pixel. */
static double
best (const Sensor *s, const Raster *differences, int x, int y, int c)
{
  double green = sample (s, x, y) + (colour (s, x, y) == 1 ? 0 : AT (differences, x + 1, y + 1, 0));
  double sum = 0, count = 0;

  for (int k = 0; k < 9; k++)
    if (colour (s, x + k % 3 - 1, y + k / 3 - 1) == c) {
      sum += AT (differences, x + k % 3, y + k / 3, 0);
      count++;
    }
  return c == 1 ? green : green - sum / count;
}

/* Cells start at the crop's corner, unless a warp or sharpening comes between. */
static Raster *
bin2 (const Sensor *s)
{
  const Recipe *recipe = s->recipe;
  gboolean is_whole = oracle_is_warped (recipe) || recipe->sharpen != 0;
  int left = is_whole ? 0 : recipe->crop[2] % 2, top = is_whole ? 0 : recipe->crop[3] % 2;
  Raster *image = raster_new ((s->mosaic->width - left) / 2, (s->mosaic->height - top) / 2, 3);

  for (int y = 0; y < 2 * image->height; y++)
    for (int x = 0; x < 2 * image->width; x++) {
      int c = colour (s, left + x, top + y);
      AT (image, x / 2, y / 2, c) += sample (s, left + x, top + y) / (c == 1 ? 2 : 1);
    }
  return image;
}

Raster *
oracle_demosaic (const Recipe *recipe, const Raster *mosaic)
{
  Sensor sensor = {recipe, mosaic, .full_scale = oracle_full_scale (recipe->format)};
  const char *method = recipe->demosaic != NULL ? recipe->demosaic : "malvar";
  gboolean is_neural = g_str_equal (method, "neural");
  gboolean is_malvar = is_neural || g_str_equal (method, "malvar");
  gboolean is_bilinear = g_str_equal (method, "bilinear");

  for (int i = 0; i < 4; i++)
    sensor.colours[i / 2][i % 2] = oracle_channel (recipe, i % 2, i / 2, 0);
  if (g_str_equal (method, "bin2"))
    return bin2 (&sensor);

  Raster *image = raster_new (mosaic->width, mosaic->height, 3);
  g_autoptr (Raster) differences = raster_new (mosaic->width + 2, mosaic->height + 2, 1);
  for (int y = -1; g_str_equal (method, "best") && y <= mosaic->height; y++)
    for (int x = -1; x <= mosaic->width; x++)
      if (colour (&sensor, x, y) != 1)
        AT (differences, x + 1, y + 1, 0) = find_difference (&sensor, x, y);

  for (int y = 0; y < mosaic->height; y++)
    for (int x = 0; x < mosaic->width; x++)
      for (int c = 0; c < 3; c++)
        AT (image, x, y, c) = colour (&sensor, x, y) == c ? sample (&sensor, x, y)
                              : is_malvar                 ? malvar (&sensor, x, y, c)
                              : is_bilinear               ? bilinear (&sensor, x, y, c)
                                                          : best (&sensor, differences, x, y, c);
  if (is_neural)
    oracle_add_network (recipe, mosaic, image);
  return image;
}
