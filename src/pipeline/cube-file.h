/* Colour look-up tables in the .cube format of Adobe and DaVinci Resolve. */
#pragma once

#include <glib.h>

#define GG_MAX_CUBE_1D 65536
#define GG_MAX_CUBE_3D 129

typedef struct {
  guint size;
  gboolean is_3d;
  double low[3], high[3]; /* the values of the first and last entry along each axis */
  float (*entries)[4];    /* as GgLut has them; for g_free() */
} GgCube;

/* A failure leaves nothing to free. */
gboolean gg_cube_file_read (const char *path, GgCube *cube, GError **error);

static inline gsize
gg_cube_count_entries (const GgCube *cube)
{
  return cube->is_3d ? (gsize) cube->size * cube->size * cube->size : cube->size;
}
