#include "transport/retention.h"

#include "base/lock.h"
#include "transport/transport.h"

struct GgRetention {
  gboolean is_line_scan;
  GMutex lock;
  ArvStream *stream;
  guint usual_us, applied_us;
  int n_open_frames;
};

GgRetention *
gg_retention_new (gboolean is_line_scan)
{
  GgRetention *retention = g_new0 (GgRetention, 1);

  retention->is_line_scan = is_line_scan;
  retention->usual_us = gg_find_patience_us (0);
  g_mutex_init (&retention->lock);
  return retention;
}

static void
free_retention (gpointer data)
{
  g_mutex_clear (&((GgRetention *) data)->lock);
  g_free (data);
}

static void
apply (GgRetention *retention)
{
  guint wanted_us =
      retention->is_line_scan && retention->n_open_frames <= 1 ? G_MAXUINT : retention->usual_us;

  if (!ARV_IS_GV_STREAM (retention->stream) || wanted_us == retention->applied_us)
    return;
  retention->applied_us = wanted_us;
  g_object_set (retention->stream, "frame-retention", wanted_us, NULL);
}

void
gg_retention_follow_stream (gpointer data, ArvStreamCallbackType type,
                            ArvBuffer *buffer G_GNUC_UNUSED)
{
  GgRetention *retention = data;

  if (!retention->is_line_scan)
    return;
  GG_HOLD (&retention->lock);
  retention->n_open_frames += (type == ARV_STREAM_CALLBACK_TYPE_START_BUFFER) -
                              (type == ARV_STREAM_CALLBACK_TYPE_BUFFER_DONE);
  apply (retention);
}

void
gg_retention_attach (GgRetention *retention, ArvStream *stream)
{
  if (stream == NULL) {
    free_retention (retention);
    return;
  }
  g_object_set_data_full (G_OBJECT (stream), "gg-retention", retention, free_retention);
  GG_HOLD (&retention->lock);
  retention->stream = stream;
}

void
gg_retention_detach (GgRetention *retention)
{
  GG_HOLD (&retention->lock);
  retention->stream = NULL;
}

void
gg_retention_set_usual (GgRetention *retention, guint usual_us)
{
  GG_HOLD (&retention->lock);

  retention->usual_us = usual_us;
  apply (retention);
}
