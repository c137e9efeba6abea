/* What the rows with simulated cameras share. */
#pragma once

#include "cli/bench/trial.h"

#define N_BUFFERS 48

GgStream *new_camera_stream (GgSource *source, const Work *work);
guint64 count_lost (GgStream *stream);

/* The simulator numbers its frames from 1 through all its starts, and byte i of frame n is (i + n)
 * mod 251. */
gboolean check_counter_frame (const Work *work, GgFrame *frame, guint64 n_sent_before,
                              GError **error);

/* For a timer, so that a loop notices its deadline when no frame comes. */
gboolean keep_waking (gpointer data);
