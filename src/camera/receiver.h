/* GgReceiver: one acquisition. Aravis's stream fills the pool, and each buffer is judged, counted
 * and offered on Aravis's thread. Functions that talk to the camera need the camera's lock. */
#pragma once

#include "camera/link.h"
#include "camera/tree.h"
#include "source/source.h"

typedef struct GgReceiver GgReceiver;

GgReceiver *gg_receiver_new (GgSource *source, ArvCamera *camera, GgPool *pool, GgSink *sink);

/* Talks to the camera. */
gboolean gg_receiver_start (GgReceiver *receiver, const GgTree *tree, GError **error);

/* Talks to the camera unless it is lost, and then does not block. */
void gg_receiver_free (GgReceiver *receiver, gboolean is_lost);

void gg_receiver_requeue (GgReceiver *receiver, guint buffer);

/* Talks to the camera. FALSE if a setting has changed the size of the payload. */
gboolean gg_receiver_follow_settings (GgReceiver *receiver);

/* Talks to the camera. */
gboolean gg_receiver_trigger (GgReceiver *receiver, guint64 number, GError **error);

/* Whether, since the last call, Aravis has thrown frames away because their ids went back. It does
 * so until they pass the old ones, or until its stream is made anew. */
gboolean gg_receiver_is_discarding (GgReceiver *receiver);

/* The facts of this acquisition alone. */
GgLinkFacts gg_receiver_survey (GgReceiver *receiver);
