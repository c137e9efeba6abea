/* What the simulated sensor sees. */
#pragma once

#include "image/layout.h"
#include "image/picture.h"

/* The built-in scene repeats after this many pixels, each way. */
#define GG_SCENE_PERIOD 480

GgPicture *gg_scene_new (void);

typedef struct {
  GgLayout layout; /* of one frame */
  guint n_rows;    /* to render, which is more than a frame's where the scene moves */
  guint binning_x, binning_y;
  gboolean reverse_x, reverse_y;
  double gains[3];
} GgExposure;

/* The rows as the camera would send them. The scene repeats beyond its edges. */
GBytes *gg_scene_expose (const GgPicture *scene, const GgExposure *exposure);
