/* The table of pixel formats that gpugrab can unpack. */
#pragma once

#include "encoding.h"

#include <gpugrab/format.h>

/* For a mosaic, bit 0 is the column and bit 1 the row of the red site in the top left cell. */
typedef enum {
  GG_COLOURS_RGGB = 0,
  GG_COLOURS_GRBG = 1,
  GG_COLOURS_GBRG = 2,
  GG_COLOURS_BGGR = 3,
  GG_COLOURS_MONO = 4,
  GG_COLOURS_RGB = 5,
  GG_COLOURS_YUV_FULL_601 = 6,
  GG_COLOURS_YUV_LIMITED_601 = 7,
  GG_COLOURS_YUV_LIMITED_709 = 8,
} GgColours;

/* A sensor with polarizers, whose formats are mono to all but polar=. */
typedef enum {
  GG_POLARIZERS_NONE,
  GG_POLARIZERS_MONO,
  GG_POLARIZERS_RGGB, /* each cell of four polarizers is under one colour filter */
} GgPolarizers;

typedef struct {
  const char *name;
  GgFormat code;
  GgColours colours;
  GgEncoding encoding;
  GgPolarizers polarizers;
} GgFormatInfo;

static inline gboolean
gg_colours_are_mosaic (GgColours colours)
{
  return colours < GG_COLOURS_MONO;
}

static inline float
gg_format_get_full_scale (const GgFormatInfo *info)
{
  return info->encoding.packing == GG_PACKING_FLOAT ? 1 : (float) ((1 << info->encoding.depth) - 1);
}

/* Every format, up to a row without a name. */
const GgFormatInfo *gg_format_get_table (void);

/* NULL for an unknown code. */
const GgFormatInfo *gg_format_find (GgFormat code);

/* The same for a code from a camera, as vendors give their own codes different meanings. */
const GgFormatInfo *gg_format_find_for_vendor (GgFormat code, const char *vendor);

/* The format that has each sample in a byte, word or float of its own, or NULL. A depth of 32 is
 * float. */
const GgFormatInfo *gg_format_find_unpacked (GgColours colours, int depth);
