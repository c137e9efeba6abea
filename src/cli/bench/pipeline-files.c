#include "cli/bench/pipeline-files.h"

#include "cli/bench/folders.h"
#include "image/codecs.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>

#define PIXELS_PER_DEFECT 10000
#define CURVE_POINTS 1024

static char *folder;

void
fill_smooth_table (guint width, guint height, float *xs, float *ys, gsize step)
{
  float centre_x = (float) (width - 1) / 2, centre_y = (float) (height - 1) / 2;
  float per_focal_length = 4 / (3 * (float) width);

  for (guint row = 0; row < height; row++)
    for (guint column = 0; column < width; column++, xs += step, ys += step) {
      float x = (float) column - centre_x, y = (float) row - centre_y;
      float r2 = (x * x + y * y) * per_focal_length * per_focal_length;
      float scale = 1 + r2 * (-0.1f + 0.02f * r2);

      *xs = centre_x + x * scale;
      *ys = centre_y + y * scale;
    }
}

/* Counts from `lowest` on, that differ in the bits of `noise`. */
static gboolean
write_counts (FILE *file, const Work *work, guint16 lowest, guint16 noise, GError **error)
{
  g_autoptr (GgPicture) map = gg_picture_new (work->width, work->height, 1, GG_SAMPLE_U16, error);
  if (map == NULL)
    return FALSE;

  guint16 *counts = map->data;
  fill_randomly (map->data, gg_picture_get_bytes (map));
  for (gsize i = gg_picture_count_samples (map); i-- > 0;)
    counts[i] = (guint16) (lowest + (counts[i] & noise));
  return gg_npy_write (file, map, error);
}

/* The maps are for 12 bits. */
static gboolean
write_dark (FILE *file, const Work *work, GError **error)
{
  return write_counts (file, work, 56, 15, error);
}

static gboolean
write_flat (FILE *file, const Work *work, GError **error)
{
  return write_counts (file, work, 2800, 511, error);
}

static gboolean
write_defects (FILE *file, const Work *work, GError **error)
{
  gint32 n_pixels = (gint32) (work->width * work->height);
  g_autofree guint8 *marks = g_malloc0 ((gsize) n_pixels);
  GgPicture map = {work->width, work->height, 1, GG_SAMPLE_U8, .data = marks};

  for (gint32 i = 0; i <= n_pixels / PIXELS_PER_DEFECT; i++)
    marks[g_random_int_range (0, n_pixels)] = 1;
  return gg_npy_write (file, &map, error);
}

static gboolean
write_table (FILE *file, const Work *work, GError **error)
{
  g_autoptr (GgPicture) table = gg_picture_new (work->width, work->height, 2, GG_SAMPLE_F32, error);
  if (table == NULL)
    return FALSE;

  fill_smooth_table (work->width, work->height, table->data, (float *) table->data + 1, 2);
  return gg_npy_write (file, table, error);
}

/* With more contrast, and another curve for each colour. */
static void
write_entry (FILE *file, const double *rgb)
{
  for (int i = 0; i < 3; i++) {
    double curved = pow (rgb[i] * rgb[i] * (3 - 2 * rgb[i]), 0.9 + 0.1 * i);
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    (void) fprintf (file, "%s%c", g_ascii_formatd (text, sizeof text, "%.6f", curved),
                    i < 2 ? ' ' : '\n');
  }
}

static gboolean
write_curves (FILE *file, const Work *work G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
  (void) fprintf (file, "LUT_1D_SIZE %d\n", CURVE_POINTS);
  for (int i = 0; i < CURVE_POINTS; i++) {
    double grey = i / (CURVE_POINTS - 1.0);
    write_entry (file, (double[]){grey, grey, grey});
  }
  return TRUE;
}

/* Paler as well, so that each colour depends on all three. */
static gboolean
write_look (FILE *file, const Work *work G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
  (void) fprintf (file, "LUT_3D_SIZE %d\n", CUBE_SIDE);
  for (int i = 0; i < CUBE_SIDE * CUBE_SIDE * CUBE_SIDE; i++) {
    int place[] = {i % CUBE_SIDE, i / CUBE_SIDE % CUBE_SIDE, i / CUBE_SIDE / CUBE_SIDE};
    double rgb[3];

    for (int c = 0; c < 3; c++)
      rgb[c] = (5 * place[c] + place[0] + place[1] + place[2]) / (8.0 * (CUBE_SIDE - 1));
    write_entry (file, rgb);
  }
  return TRUE;
}

typedef struct {
  const char *name;
  gboolean (*write) (FILE *file, const Work *work, GError **error);
  gsize
      bytes_per_pixel; /* as floats. A defect needs no room of its own, and cubes stay in cache. */
} File;

static const File files[] = {{"@dark.npy", write_dark, 4},       {"@flat.npy", write_flat, 4},
                             {"@defects.npy", write_defects, 0}, {"@table.npy", write_table, 8},
                             {"@curves.cube", write_curves, 0},  {"@look.cube", write_look, 0}};

static gboolean
fail_to_write (const char *path, GError **error)
{
  return gg_fail (error, GG_ERROR_IO,
                  "Cannot write %s: %s; set TMPDIR to a folder with 400 MB free", path,
                  g_strerror (errno));
}

static gboolean
make_file (const File *kind, const Work *work, const char *path, GError **error)
{
  FILE *file = fopen (path, "wbe");
  if (file == NULL)
    return fail_to_write (path, error);

  g_autoptr (GError) failure = NULL;
  gboolean ok = kind->write (file, work, &failure) && !ferror (file);

  if (fclose (file) == 0 && ok)
    return TRUE;
  if (failure != NULL && failure->code != GG_ERROR_IO)
    g_propagate_error (error, g_steal_pointer (&failure));
  else
    fail_to_write (path, error);
  (void) g_remove (path);
  return FALSE;
}

/* Puts the file's path in the place of its name. */
static gboolean
supply_file (const File *kind, const Work *work, GString *text, GError **error)
{
  if (folder == NULL && (folder = g_dir_make_tmp ("gpugrab-bench-XXXXXX", NULL)) == NULL)
    return fail_to_write (g_get_tmp_dir (), error);

  g_autofree char *path =
      g_strdup_printf ("%s/%ux%u-%s", folder, work->width, work->height, kind->name + 1);
  g_autofree char *quoted = g_shell_quote (path);

  g_string_replace (text, kind->name, quoted, 1);
  return g_file_test (path, G_FILE_TEST_EXISTS) || make_file (kind, work, path, error);
}

GgPipeline *
load_pipeline (const Work *work, GError **error)
{
  g_autoptr (GString) text = g_string_new (work->pipeline);

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    if (has_key (work, files[i].name) && !supply_file (&files[i], work, text, error))
      return NULL;
  return gg_pipeline_parse (text->str, error);
}

void
remove_pipeline_files (void)
{
  if (folder != NULL)
    remove_folder (folder);
  g_clear_pointer (&folder, g_free);
}

gsize
count_file_bytes (const Work *work)
{
  gsize per_pixel = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    per_pixel += has_key (work, files[i].name) ? files[i].bytes_per_pixel : 0;
  return per_pixel * work->width * work->height;
}
