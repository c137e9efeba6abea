/* The stream object itself: its settings and pipelines, and its callbacks. */
#pragma once

#include "stream/run.h"

/* A g_atomic_rc_box, which callbacks hold on to; `refs` counts the application's references. */
struct GgStream {
  gint refs;
  GgSource *source;
  GgOutlet *outlet;

  /* Held through a launch or a pipeline change. */
  GMutex pipelines_lock;
  GgPipelineSet pipelines;

  /* Under the outlet's lock. */
  GgSettings settings;
  GgBackend backend;
  GgMemory memory;
  GgUpload upload;
  char *device_description;
  GSource *frame_source;
};

/* A reference for the application, or NULL if its last one is gone. */
GgStream *gg_stream_try_ref (GgStream *stream);

/* Releases the struct, as opposed to a reference. */
void gg_stream_release_struct (GgStream *stream);

/* The run that has not ended, if there is one. */
GgRun *gg_stream_dup_run (GgStream *stream);

/* Runs the stream on another backend than the built-in ones. */
void gg_stream_set_device_opener (GgStream *stream, GgDeviceOpener open_device);
