/* docs/pipeline.md in naive double-precision code. It shares nothing with the product, not even
 * the table of formats: it reads a format's layout from its name. */
#pragma once

#include <glib.h>

typedef struct {
  int width, height, n;
  double *values;
} Raster;

Raster *raster_new (int width, int height, int n);
void raster_free (Raster *raster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Raster, raster_free)

#define AT(raster, x, y, c)                                                                        \
  ((raster)->values[((gsize) (y) * (gsize) (raster)->width + (gsize) (x)) * (gsize) (raster)->n +  \
                    (gsize) (c)])

/* A pipeline and its input. What is zero or NULL is left out. */
typedef struct {
  const char *format, *pattern, *range;
  int width, height, padding;
  gboolean byteswap;
  int average, overlap; /* the oracle is given the samples that these make */

  double black, pedestal;
  Raster *dark, *flat, *defects; /* of the frame's height, or of one row */
  gboolean stats, auto_balance;
  int region[4]; /* width, height, x, y */
  double balance[3];
  double denoise;
  const char *demosaic, *polar;
  double matrix[9], sharpen;
  Raster *table;
  double lens[12];
  gboolean is_fisheye; /* the lens has eight numbers */
  int crop[4];         /* width, height, x, y */
  int tiles[3];        /* width, height, overlap */
  const char *flip;
  int rotate, resize[2];
  gboolean letterbox;
  double fill, window[2];
  double gamma; /* -1 for sRGB */
  Raster *lut;  /* as wide as its size, and 1 or that squared high */
  double domain[2][3];
  double mean[3], std[3];
  gboolean bgr, auto_window;
  const char *output;
} Recipe;

/* In oracle-formats.c. */
int oracle_depth (const char *format); /* 32 for float */
double oracle_full_scale (const char *format);
gboolean oracle_is_yuv (const char *format);
int oracle_count_planes (const char *format);
gsize oracle_count_row_bytes (const Recipe *recipe);
gsize oracle_count_payload_bytes (const Recipe *recipe);
Raster *oracle_read_samples (const Recipe *recipe, const guint8 *payload);

/* Random bytes, and the samples that they mean. */
GBytes *oracle_make_payload (const Recipe *recipe, GRand *random, Raster **samples);

typedef struct {
  double minimum, maximum, mean, saturated, focus, count, balance;
} OracleStatistics;

/* The recipe's Bayer pattern as four letters, or NULL. */
const char *oracle_pattern (const Recipe *recipe);
int oracle_channel (const Recipe *recipe, int x, int y, int plane);
int oracle_statistics_channel (const Recipe *recipe, int x, int y, int plane);

/* After black, dark, flat and defects. */
Raster *oracle_correct (const Recipe *recipe, const Raster *samples);
OracleStatistics oracle_statistics (const Recipe *recipe, const Raster *samples, int channel);

gboolean oracle_is_in_region (const Recipe *recipe, int x, int y);

/* Up to and with geometry, a raster for each image: linear values, and in a last channel how much
 * of a pixel is picture. The degree and angle of polarization are the least, or for a positive
 * `doubt` the most, that an error of so many counts in the Stokes vector allows. */
GPtrArray *oracle_develop (const Recipe *recipe, const Raster *samples, double doubt);

/* The output's values in memory order, not rounded, with `nudge` counts added before the tone. */
GArray *oracle_write (const Recipe *recipe, const GPtrArray *images, double nudge);

/* In oracle-demosaic.c. */
double oracle_mirrored (const Raster *raster, int x, int y, int c);
Raster *oracle_demosaic (const Recipe *recipe, const Raster *mosaic);

/* In oracle-network.c. Adds what demosaic=neural adds to Malvar's image. */
void oracle_add_network (const Recipe *recipe, const Raster *mosaic, Raster *image);

/* In oracle-polar.c. */
int oracle_count_components (const Recipe *recipe);
Raster *oracle_polar (const Recipe *recipe, const Raster *sensor, int component, double doubt);

/* In oracle-filters.c. */
Raster *oracle_denoise (const Recipe *recipe, const Raster *image, const double *gains);
Raster *oracle_sharpen (const Recipe *recipe, const Raster *image);
void oracle_look_up (const Recipe *recipe, double *rgb);

/* In oracle-geometry.c. The images are each tile of each of `components` in turn. */
gboolean oracle_is_warped (const Recipe *recipe);
int oracle_binning (const Recipe *recipe);
GPtrArray *oracle_geometry (const Recipe *recipe, const GPtrArray *components);
