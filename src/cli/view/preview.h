/* The extra pipeline that a watched camera runs, for statistics and a scaled-down picture. */
#pragma once

#include "cli/cli.h"

/* The most that one picture for the browser has: a little more than 1920x1080. */
#define MAX_PICTURE_PIXELS 2100000

/* What the pipeline in `text` makes. */
typedef struct {
  guint width, height, n_channels;
  GgOutput output;
} OutputShape;

/* Whether the pipeline makes several images of a frame, of which the page shows the first. */
gboolean makes_stack (const char *text);

/* It has statistics of the same samples. Its image is
 * - the same output, smaller and in 8 bits, if that is too large to send and has no stages or
 * stack;
 * - the unpacked samples, if the output is raw;
 * - one pixel otherwise.
 * (transfer full) */
char *make_preview_text (const char *text, const OutputShape *shape);

/* No pipeline of the user's can have this name. (transfer full) */
char *make_preview_name (const char *name);
