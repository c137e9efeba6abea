/* GgAcquisition: a camera from one AcquisitionStart to its stop. A transport fills the pool, and
 * each buffer is judged, counted and offered on its thread. Functions that talk to the camera need
 * the camera's lock. */
#pragma once

#include "camera/link.h"
#include "source/source.h"

typedef struct GgAcquisition GgAcquisition;

/* What a stream was told of the frames to come, and made its pool for. */
typedef struct {
  GgReceiver receiver;
  GgLayout layout;
  guint64 cameras_payload_bytes; /* 0 if it does not say */
} GgAcquisitionPlan;

GgAcquisition *gg_acquisition_new (GgCamera *camera, GgPool *pool, GgSink *sink);

/* Talks to the camera. */
gboolean gg_acquisition_start (GgAcquisition *self, GError **error);

/* Talks to the camera unless it is lost, and then does not block. */
void gg_acquisition_free (GgAcquisition *self, gboolean is_lost);

void gg_acquisition_requeue (GgAcquisition *self, guint buffer);

/* What a setting may have changed. */
typedef enum {
  GG_CHANGE_TRIGGERS = 1 << 0,
  GG_CHANGE_PACE = 1 << 1,
  GG_CHANGE_REVERSAL = 1 << 2,
  GG_CHANGE_OFFSETS = 1 << 3,
} GgChanges;

/* Talks to the camera. FALSE if a setting has changed the size of the payload. */
gboolean gg_acquisition_follow_settings (GgAcquisition *self, GgChanges changes);

/* Talks to the camera. */
gboolean gg_acquisition_trigger (GgAcquisition *self, guint64 number, GError **error);

/* What has come since the last call. Call it a few times a second. */
GgReception gg_acquisition_look (GgAcquisition *self);

/* The facts of this acquisition alone. */
GgLinkFacts gg_acquisition_survey (GgAcquisition *self);
