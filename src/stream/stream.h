/* GgStream: the public object. Each start makes a run of the engine, which does the work.
 * docs/architecture.md has the order in which locks are taken. */
#pragma once

#include "engine/run.h"
#include "stream/status.h"

/* What follows the statistics of a stream's first pipeline, as the automatic exposure does. */
typedef struct GgMeter GgMeter;
struct GgMeter {
  /* For each finished frame, whether or not the application takes it. It must not block. */
  void (*read) (GgMeter *meter, GgImage *image);
  GDestroyNotify free; /* may block */
};

/* A g_atomic_rc_box, which runs and callbacks hold on to; `refs` counts the application's
 * references. */
struct GgStream {
  gint refs;
  GgSource *source;
  GgStatus status;
  GgMeter *meter; /* under the status's lock; may be NULL */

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

/* Frees what the set's entries hold, but not the set. */
void gg_pipeline_set_release_members (GgPipelineSet *set);

/* So that balance=once measures again. */
void gg_stream_forget_balances (GgStream *stream);

/* Exchanges the stream's meter for `*meter`. Either may be NULL. Blocks as a pipeline change does.
 */
gboolean gg_stream_swap_meter (GgStream *stream, GgMeter **meter, GError **error);

/* For a rig: */

/* Waits for a frame, which is not counted until gg_stream_account() says what became of it. */
GgFrame *gg_stream_borrow_frame (GgStream *stream, GError **error);
void gg_stream_account (GgStream *stream, GgCounter counter);

/* Unless a GPU was chosen, takes the device with this number, counted round, and returns TRUE. */
gboolean gg_stream_take_turn (GgStream *stream, guint turn);

gboolean gg_stream_has_frame_callback (GgStream *stream);

/* -1 if none was. */
int gg_stream_get_chosen_gpu (GgStream *stream);

/* For the next start alone, whose frames are then parked: see engine/parking.h. */
void gg_stream_set_batch_length (GgStream *stream, guint n_frames);

/* Of a stream that has just started. Blocks. */
gboolean gg_stream_outline_run (GgStream *stream, GgRunOutline *outline, GError **error);
