#include "cli/calibrate/chart.h"

#include "base/matrix.h"

#include <math.h>
#include <string.h>

#define N_COLUMNS 6
#define N_ROWS 4
#define N_PATCHES 24

/* The corners may start anywhere and go either way round, so each reading is tried. */
#define N_READINGS 8

/* Each patch is sampled on a grid over its middle, which leaves room for inexact corners. */
#define N_POINTS 24
#define MIDDLE 0.36
#define LEAST_PATCH_PIXELS 8

/* The three middle greys, which are neither near clipping nor noisy. */
#define FIRST_GREY 19
#define N_GREYS 3

#define CLIPPED 0.98
#define WORST_MEAN_ERROR 10

/* The ColorChecker's sRGB values as X-Rite publishes them, from dark skin to black. */
static const guint8 reference[N_PATCHES][3] = {
    {115, 82, 68},   {194, 150, 130}, {98, 122, 157}, {87, 108, 67},   {133, 128, 177},
    {103, 189, 170}, {214, 126, 44},  {80, 91, 166},  {193, 90, 99},   {94, 60, 108},
    {157, 188, 64},  {224, 163, 46},  {56, 61, 150},  {70, 148, 73},   {175, 54, 60},
    {231, 199, 31},  {187, 86, 149},  {8, 133, 161},  {243, 243, 242}, {200, 200, 200},
    {160, 160, 160}, {122, 122, 121}, {85, 85, 85},   {52, 52, 52}};

typedef double Patches[N_PATCHES][3];

struct Chart {
  Patches sums[N_READINGS];
};

typedef struct {
  double gains[3], matrix[9];
  double mean_before, mean, worst; /* colour differences */
} Fit;

/* The perspective that takes the unit square's corners to `points`, which are (x, y, 1). */
static void
find_perspective (const double (*points)[3], double *perspective)
{
  double basis[9], weights[3];

  for (int i = 0; i < 9; i++)
    basis[i] = points[i % 3 == 0 ? 1 : i % 3 == 1 ? 3 : 0][i / 3];
  gg_matrix_invert (basis, perspective);
  gg_matrix_apply (perspective, points[2], weights);
  for (gsize row = 0; row < 3; row++) {
    double origin = -weights[2] * points[0][row];

    perspective[3 * row] = weights[0] * points[1][row] - origin;
    perspective[3 * row + 1] = weights[1] * points[3][row] - origin;
    perspective[3 * row + 2] = origin;
  }
}

static gboolean
check_corners (const double *corners, const GgPicture *picture, GError **error)
{
  int n_left_turns = 0, n_right_turns = 0;

  for (gsize i = 0; i < 4; i++) {
    const double *a = corners + 2 * i, *b = corners + 2 * ((i + 1) % 4),
                 *c = corners + 2 * ((i + 2) % 4);
    double turn = (b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0]);

    if (!(a[0] >= -1 && a[0] <= picture->width && a[1] >= -1 && a[1] <= picture->height))
      return gg_fail (error, GG_ERROR_INVALID, "The corner %g,%g is outside the frame of %ux%u",
                      a[0], a[1], picture->width, picture->height);
    if (hypot (b[0] - a[0], b[1] - a[1]) < N_ROWS * LEAST_PATCH_PIXELS)
      return gg_fail (error, GG_ERROR_INVALID, "A side of the chart is shorter than %d pixels",
                      N_ROWS * LEAST_PATCH_PIXELS);
    n_left_turns += turn > 1;
    n_right_turns += turn < -1;
  }
  return MAX (n_left_turns, n_right_turns) == 4 ||
         gg_fail (error, GG_ERROR_INVALID,
                  "The corners must go round the chart, one after the other");
}

static void
add_patch (const GgPicture *picture, const double *perspective, int column, int row, double *sums)
{
  for (int across = 0; across < N_POINTS; across++)
    for (int down = 0; down < N_POINTS; down++) {
      double point[] = {(column + 0.5 + MIDDLE * ((across + 0.5) / N_POINTS - 0.5)) / N_COLUMNS,
                        (row + 0.5 + MIDDLE * ((down + 0.5) / N_POINTS - 0.5)) / N_ROWS, 1};

      gg_matrix_apply (perspective, point, point);
      gsize x = (gsize) CLAMP (round (point[0] / point[2]), 0, picture->width - 1);
      gsize y = (gsize) CLAMP (round (point[1] / point[2]), 0, picture->height - 1);
      for (gsize c = 0; c < 3; c++)
        sums[c] += gg_picture_get_sample (picture, 3 * (y * picture->width + x) + c) / 65535.0 /
                   (N_POINTS * N_POINTS);
    }
}

gboolean
add_chart_picture (Chart **chart, const double *corners, const GgPicture *picture, GError **error)
{
  if (!check_corners (corners, picture, error))
    return FALSE;
  if (*chart == NULL)
    *chart = g_new0 (Chart, 1);
  for (gsize reading = 0; reading < N_READINGS; reading++) {
    double points[4][3], perspective[9] = {0};

    for (gsize i = 0; i < 4; i++) {
      const double *corner = corners + 2 * ((reading + (reading < 4 ? i : 4 - i)) % 4);
      memcpy (points[i], (double[]){corner[0], corner[1], 1}, sizeof points[i]);
    }
    find_perspective (points, perspective);
    for (int patch = 0; patch < N_PATCHES; patch++)
      add_patch (picture, perspective, patch % N_COLUMNS, patch / N_COLUMNS,
                 (*chart)->sums[reading][patch]);
  }
  return TRUE;
}

static double
get_reference (int patch, int channel)
{
  double value = reference[patch][channel] / 255.0;
  return value <= 0.04045 ? value / 12.92 : pow ((value + 0.055) / 1.055, 2.4);
}

static void
convert_to_lab (const double *rgb, double *lab)
{
  /* From linear sRGB to XYZ, with white at 1, 1, 1. */
  static const double to_xyz[] = {0.43395, 0.37621, 0.18984, 0.21267, 0.71515,
                                  0.07218, 0.01776, 0.10948, 0.87276};
  double f[3];

  gg_matrix_apply (to_xyz, rgb, f);
  for (int i = 0; i < 3; i++)
    f[i] = f[i] > 216.0 / 24389 ? cbrt (f[i]) : (24389.0 / 27 * f[i] + 16) / 116;
  lab[0] = 116 * f[1] - 16;
  lab[1] = 500 * (f[0] - f[1]);
  lab[2] = 200 * (f[1] - f[2]);
}

/* CIE 1976, to the patch's reference. */
static double
measure_difference (const double *rgb, int patch)
{
  double got[3],
      wanted[] = {get_reference (patch, 0), get_reference (patch, 1), get_reference (patch, 2)};

  convert_to_lab (rgb, got);
  convert_to_lab (wanted, wanted);
  return hypot (hypot (got[0] - wanted[0], got[1] - wanted[1]), got[2] - wanted[2]);
}

/* Least squares, with a row that adds up to 1 so that greys stay grey. The weights follow the eye,
 * which sees more of an error in a dark value. */
static void
fit_row (const Patches balanced, int channel, double *row)
{
  double normal[9] = {[8] = 1}, sides[3] = {0};

  for (int patch = 0; patch < N_PATCHES; patch++) {
    const double *rgb = balanced[patch], tint[] = {rgb[0] - rgb[2], rgb[1] - rgb[2]};
    double wanted = get_reference (patch, channel), weight = pow (wanted + 0.1, -4.0 / 3);

    for (int i = 0; i < 2; i++) {
      sides[i] += weight * tint[i] * (wanted - rgb[2]);
      for (int k = 0; k < 2; k++)
        normal[3 * i + k] += weight * tint[i] * tint[k];
    }
  }
  if (gg_matrix_invert (normal, normal))
    gg_matrix_apply (normal, sides, row);
  row[2] = 1 - row[0] - row[1];
}

static Fit
fit_reading (const Patches patches)
{
  double greys[3] = {0}, wanted_grey = 0;
  Patches balanced;
  Fit fit = {0};

  for (int i = 0; i < 3 * N_GREYS; i++) {
    greys[i % 3] += patches[FIRST_GREY + i / 3][i % 3];
    wanted_grey += get_reference (FIRST_GREY + i / 3, i % 3) / 3;
  }
  for (int i = 0; i < 3 * N_PATCHES; i++)
    balanced[i / 3][i % 3] = patches[i / 3][i % 3] * wanted_grey / greys[i % 3];
  for (gsize c = 0; c < 3; c++) {
    fit.gains[c] = greys[1] / greys[c];
    fit_row (balanced, (int) c, fit.matrix + 3 * c);
  }
  for (int patch = 0; patch < N_PATCHES; patch++) {
    fit.mean_before += measure_difference (balanced[patch], patch) / N_PATCHES;
    gg_matrix_apply (fit.matrix, balanced[patch], balanced[patch]);
    fit.mean += measure_difference (balanced[patch], patch) / N_PATCHES;
    fit.worst = MAX (fit.worst, measure_difference (balanced[patch], patch));
  }
  return fit;
}

static void
append_numbers (GString *text, const char *key, const double *numbers, int count)
{
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  for (int i = 0; i < count; i++)
    g_string_append_printf (text, "%s%s", i == 0 ? key : ",",
                            g_ascii_formatd (number, sizeof number, "%.4f", numbers[i]));
}

gboolean
fit_chart (Calibration *calibration, GError **error)
{
  const Chart *chart = calibration->chart;
  Fit best = {.mean = INFINITY};
  int chosen = 0;

  for (int reading = 0; reading < N_READINGS; reading++) {
    Fit fit = fit_reading (chart->sums[reading]);
    if (fit.mean < best.mean) {
      best = fit;
      chosen = reading;
    }
  }
  for (int i = 0; i < 3 * N_PATCHES; i++)
    if (chart->sums[chosen][i / 3][i % 3] > CLIPPED * calibration->n_frames)
      return gg_fail (error, GG_ERROR_INVALID, "A patch is saturated; shorten the exposure");
  if (best.mean > WORST_MEAN_ERROR)
    return gg_fail (
        error, GG_ERROR_INVALID,
        "That does not look like a chart of 24 patches (no matrix comes within a mean "
        "delta E of %d); check the corners, the light, and that the camera's gamma is off",
        WORST_MEAN_ERROR);

  GString *words = g_string_new (NULL);
  append_numbers (words, "balance=", best.gains, 3);
  append_numbers (words, " matrix=", best.matrix, 9);
  calibration->words = g_string_free (words, FALSE);
  calibration->error_before = best.mean_before;
  calibration->error_left = best.mean;
  calibration->unit = "delta E";
  calibration->report = g_strdup_printf (
      "With the balance alone, colours are off by a mean delta E of %.1f. The error left with the "
      "matrix is %.1f, and %.1f in the worst patch.",
      best.mean_before, best.mean, best.worst);
  return TRUE;
}
