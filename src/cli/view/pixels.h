/* Rows of an image on the host: their true values, and how they look. */
#pragma once

#include "cli/cli.h"
#include "image/picture.h"

typedef struct {
  GgPicture picture; /* nv12 has Y, U and V for each pixel */
  guint first_row;
  gboolean is_yuv;
  float gains[3], offsets[3]; /* from a stored channel to the range 0 to 255 */
} Band;

/* Downloads `n_rows` from `first_row` on. The output must not be raw. */
gboolean fetch_band (GgFrame *frame, GgImage *image, guint first_row, guint n_rows, Band *band,
                     GError **error);
void clear_band (Band *band);

/* As stored, at the image's own x and y. */
float get_true_value (const Band *band, guint x, guint y, guint channel);

/* The channels' letters in their stored order, such as "BGR". */
const char *get_channel_letters (const Band *band);

/* Fills an 8-bit RGB picture with every `step`th pixel from (x, y) on. A value is 0 or 255 there
 * only if it is at that end of its range. */
void paint_band (const Band *band, guint x, guint y, guint step, GgPicture *rgb);

/* Paints red what is at full scale in any colour, and blue what is black. */
void mark_clipping (GgPicture *rgb);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Band, clear_band)
