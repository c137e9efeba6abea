/* GgStream: the public object. Each start makes a run of the engine, which does the work.
 * docs/architecture.md has the order in which locks are taken. */
#pragma once

#include "engine/run.h"
#include "stream/status.h"

/* A g_atomic_rc_box, which runs and callbacks hold on to; `refs` counts the application's
 * references. */
struct GgStream {
  gint refs;
  GgSource *source;
  GgStatus status;

  GMutex pipelines_lock; /* guards the pipelines, and is held through a launch or a change */
  GgPipelineSet pipelines;

  GMutex settings_lock; /* guards the two below */
  GgSettings settings;
  GgBackend backend;
};

/* Releases the struct, as opposed to a reference. */
void gg_stream_release_struct (GgStream *stream);

/* The run that has not ended, if there is one. */
GgRun *gg_stream_dup_run (GgStream *stream);

/* Runs the stream on another backend than the built-in ones. */
void gg_stream_set_device_opener (GgStream *stream, GgDeviceOpener open_device);

/* For a rig: */

/* Waits for a frame, which is not counted until gg_stream_account() says what became of it. */
GgFrame *gg_stream_borrow_frame (GgStream *stream, GError **error);
void gg_stream_account (GgStream *stream, GgCounter counter);

/* Unless a GPU was chosen, takes the device with this number, counted round, and returns TRUE. */
gboolean gg_stream_take_turn (GgStream *stream, guint turn);

gboolean gg_stream_has_frame_callback (GgStream *stream);
