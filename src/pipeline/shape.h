/* The type and size of an image that a pipeline or a stage writes. */
#pragma once

#include "job.h"

#include <gpugrab/image.h>

typedef struct {
  GgStore store;
  int n_channels; /* 0 follows the image */
  int sample_bytes;
  float full_scale;
} GgOutputInfo;

extern const GgOutputInfo gg_outputs[GG_OUTPUT_CHW32F + 1];

typedef struct {
  GgOutput output;
  guint width, height, n_channels;
  gsize pitch, size; /* `size` is of all images */
  gboolean is_bgr;
  /* Tiles, and within each the components of polar=, are images that follow each other without a
   * gap. Each count is 0 for a pipeline that has no such thing. */
  guint n_tiles, n_components;
} GgShape;

/* `n_channels` counts only for the outputs that leave it open. */
GgShape gg_shape_make (GgOutput output, guint width, guint height, guint n_channels);

/* Against the limits on an image. */
gboolean gg_shape_check (const GgShape *shape, GError **error);

gboolean gg_shape_equal (const GgShape *a, const GgShape *b);

/* Such as "640x480 rgb8". (transfer full) */
char *gg_shape_describe (const GgShape *shape);
