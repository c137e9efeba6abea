/* All that differs between Aravis 0.8 and 0.10, whose development versions are numbered 0.9. */
#pragma once

#include <arv.h>

#if ARAVIS_CHECK_VERSION(0, 9, 1)

static inline ArvStream *
gg_arv_create_stream (ArvCamera *camera, ArvStreamCallback callback, gpointer data, GError **error)
{
  return arv_camera_create_stream (camera, callback, data, NULL, error);
}

/* From 0.10 a stream's thread runs only during acquisition. */
static inline gboolean
gg_arv_start_receiving (ArvStream *stream, GError **error)
{
  return arv_stream_start_acquisition (stream, error);
}

static inline void
gg_arv_stop_receiving (ArvStream *stream)
{
  arv_stream_stop_acquisition (stream, NULL);
}

static inline int
gg_arv_count_empty_buffers (ArvStream *stream)
{
  int count = 0;
  arv_stream_get_n_owned_buffers (stream, &count, NULL, NULL);
  return count;
}

#else

static inline ArvStream *
gg_arv_create_stream (ArvCamera *camera, ArvStreamCallback callback, gpointer data, GError **error)
{
  return arv_camera_create_stream (camera, callback, data, error);
}

static inline gboolean
gg_arv_start_receiving (ArvStream *stream G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
  return TRUE;
}

/* Finalizing stops the thread, and logs a critical if it was stopped before. */
static inline void
gg_arv_stop_receiving (ArvStream *stream G_GNUC_UNUSED)
{
}

static inline int
gg_arv_count_empty_buffers (ArvStream *stream)
{
  int count = 0;
  arv_stream_get_n_buffers (stream, &count, NULL);
  return count;
}

#endif
