/* gpugrabsrc. It uses the public API alone. */
#pragma once

#include "cuda-memory.h"

#include <gpugrab/gpugrab.h>
#include <gst/base/gstpushsrc.h>
#include <gst/video/video.h>

G_DECLARE_FINAL_TYPE (GstGpugrabSrc, gg_gst_source, GG, GST_SOURCE, GstPushSrc)

typedef struct {
  char *camera, *features, *feature_file, *pipeline, *setup, *auto_exposure;
  int backend, gpu, policy, receiver;
  guint n_slots;
  gboolean is_looped;
} GgGstSettings;

struct _GstGpugrabSrc { /* NOLINT: GObject's name for it */
  GstPushSrc parent;
  GMainContext *context;   /* for the stream's callbacks, run by the streaming thread */
  gint is_flushing;        /* atomic */
  GThread *pausing_thread; /* atomic */

  /* Under the object's lock. */
  GgGstSettings settings;
  gboolean has_new_features, has_new_pipeline;
  GstClockTime latency;
  gint64 playing_ns; /* since when, on the clock of the frames' host times */

  /* The streaming thread's. */
  GgSource *source;
  GgStream *stream;
  gboolean has_started, was_lost, has_ended;
  GError *failure;
  GgFrame *frame;

  gboolean has_video, takes_video_meta;
  GstVideoInfo video;
  int gpu;                      /* of the frames, or -1 */
  GgGstCudaFrames *cuda_frames; /* NULL while the caps are of system memory */
  gboolean is_discontinuous;
  guint64 last_id;
  gint64 last_host_time_ns;
  GstClockTime last_time, last_gap; /* the first is GST_CLOCK_TIME_NONE before any frame */
};

/* In properties.c. */
void gg_gst_install_properties (GObjectClass *klass);
void gg_gst_clear_settings (GgGstSettings *settings);

/* Opens the source, and makes the stream. */
gboolean gg_gst_open (GstGpugrabSrc *self, GError **error);

/* Applies the features and the pipeline if they have been set since the last call. */
gboolean gg_gst_apply_changes (GstGpugrabSrc *self, GError **error);

/* For a source whose colour is 16 bits deep, for which GStreamer has no RGB. FALSE if the pipeline
 * names its output itself, and on failure. */
gboolean gg_gst_fall_back_to_rgb8 (GstGpugrabSrc *self, GError **error);

/* In caps.c. */
GstCaps *gg_gst_make_template_caps (void);
gboolean gg_gst_negotiate (GstBaseSrc *base);

/* What can be told before the first frame: the GPU, or -1; and whether frames will stay on it. */
int gg_gst_expect_gpu (GstGpugrabSrc *self);
gboolean gg_gst_expects_cuda_memory (GstGpugrabSrc *self);

/* In frames.c. */

/* FALSE if GStreamer has no format for it. */
gboolean gg_gst_describe (GgImage *image, GstVideoInfo *video);

/* Fails for a stack of pictures. */
gboolean gg_gst_check_single (GgImage *image, GError **error);

GstBuffer *gg_gst_make_buffer (GstGpugrabSrc *self, GgFrame *frame, GError **error);
