/* A set-up in memory, where all paths are absolute. */
#pragma once

#include "camera/assignments.h"

#include <gpugrab/setup.h>

#define GG_SETUP_VERSION 1

typedef struct {
  char *name, *address;
  char *feature_file, *auto_exposure; /* may be NULL */
  gboolean has_direct_receiver;
  GPtrArray *features, *pipelines; /* of GgAssignment */
} GgCameraSetup;

struct GgSetup {
  GPtrArray *cameras;
};

/* An empty camera, in place of one of that name. */
GgCameraSetup *gg_setup_reset_camera (GgSetup *setup, const char *name, guint *index,
                                      GError **error);

/* These take paths from `folder`, or from the current one if that is NULL. */
void gg_camera_setup_set_address (GgCameraSetup *camera, const char *address, const char *folder);
gboolean gg_camera_setup_add_pipeline (GgCameraSetup *camera, const char *name, const char *text,
                                       const char *folder, GError **error);
