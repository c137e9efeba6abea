#include "control/auto-exposure.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/text.h"
#include "control/exposure-loop.h"
#include "control/exposure-settings.h"
#include "frame/frame.h"
#include "stream/stream.h"

#include <gpugrab/source.h>

/* While nothing can be changed, the camera is asked again only this often. */
#define RETRY_NS (GG_NS_PER_SECOND / 4)

typedef struct {
  GgMeter meter;
  GgSource *source;
  char *text;
  GThread *thread;
  gint state; /* atomic */

  /* The thread's own. */
  GgExposureSettings settings;
  GgExposureLoop loop;
  gboolean is_within_limits;
  gint64 retry_ns;

  GMutex lock; /* guards the rest */
  GCond changed;
  gboolean has_reading, is_adjusting, is_ending;
  GgBrightness reading;
  gint64 changed_ns;    /* when the camera was last set */
  guint n_frames_since; /* that have arrived after that */
} AutoExposure;

static void
read_frame (GgMeter *meter, GgImage *image)
{
  AutoExposure *self = (AutoExposure *) meter;
  double sum = 0, n_saturated = 0, count = 0;

  for (int c = 0; image->statistics != NULL && c < 3; c++) {
    sum += image->statistics->channels[c].sum;
    n_saturated += image->statistics->channels[c].saturated;
    count += image->statistics->channels[c].count;
  }
  GG_HOLD (&self->lock);
  if (count == 0 || gg_frame_get_host_time_ns (image->frame) <= self->changed_ns)
    return;
  self->reading = (GgBrightness){sum / count / image->job.input.full_scale, n_saturated / count};
  self->n_frames_since += self->n_frames_since < G_MAXUINT;
  self->has_reading = TRUE;
  g_cond_signal (&self->changed);
}

static GgExposureState
judge (double wanted, guint n_settings)
{
  if (n_settings > 0)
    return GG_EXPOSURE_ADJUSTING;
  return wanted == 1  ? GG_EXPOSURE_SETTLED
         : wanted > 1 ? GG_EXPOSURE_TOO_DARK
                      : GG_EXPOSURE_TOO_BRIGHT;
}

/* Returns whether it has set the camera. */
static gboolean
adjust (AutoExposure *self, GgBrightness frame)
{
  double wanted = gg_exposure_loop_find_factor (&self->loop, frame), factor = wanted;
  GgExposureState state = g_atomic_int_get (&self->state), next = judge (wanted, 0);
  guint n_settings = 0;

  if (gg_now_ns () < self->retry_ns && (state == next || state == GG_EXPOSURE_REFUSED))
    return FALSE;
  if (wanted != 1 || !self->is_within_limits) {
    self->is_within_limits = gg_exposure_scale (gg_source_get_camera (self->source),
                                                &self->settings, &factor, &n_settings, NULL);
    next = self->is_within_limits ? judge (wanted, n_settings) : GG_EXPOSURE_REFUSED;
    self->retry_ns = next == GG_EXPOSURE_ADJUSTING ? 0 : gg_now_ns () + RETRY_NS;
  }
  if (n_settings > 0)
    gg_exposure_loop_note_change (&self->loop, frame, factor, n_settings);
  g_atomic_int_set (&self->state, next);
  return n_settings > 0;
}

static gpointer
run (gpointer data)
{
  AutoExposure *self = data;
  GG_HOLD (&self->lock);

  while (!self->is_ending) {
    if (!self->has_reading) {
      g_cond_wait (&self->changed, &self->lock);
      continue;
    }
    GgBrightness frame = self->reading;
    self->has_reading = FALSE;
    if (!gg_exposure_loop_is_current (&self->loop, frame, self->n_frames_since))
      continue;

    self->is_adjusting = TRUE;
    g_mutex_unlock (&self->lock);
    gboolean has_changed = adjust (self, frame);
    g_mutex_lock (&self->lock);
    self->is_adjusting = FALSE;
    if (has_changed) {
      self->changed_ns = gg_now_ns ();
      self->n_frames_since = 0;
    }
  }
  return NULL;
}

static void
free_auto_exposure (gpointer data)
{
  AutoExposure *self = data;

  g_mutex_lock (&self->lock);
  self->is_ending = TRUE;
  g_cond_signal (&self->changed);
  g_mutex_unlock (&self->lock);
  g_thread_join (self->thread);

  g_cond_clear (&self->changed);
  g_mutex_clear (&self->lock);
  gg_source_unref (self->source);
  g_free (self->text);
  g_free (self);
}

static GgMeter *
new_auto_exposure (GgSource *source, const char *text, GError **error)
{
  GgCamera *camera = gg_source_get_camera (source);
  GgExposureSettings settings;

  if (!gg_exposure_settings_parse (text, &settings, error) ||
      !(camera != NULL
            ? gg_exposure_take_control (camera, &settings, error)
            : gg_fail (error, GG_ERROR_UNSUPPORTED, "No automatic exposure: %s is no camera",
                       gg_source_get_address (source))))
    return NULL;

  AutoExposure *self = g_new (AutoExposure, 1);
  *self = (AutoExposure){.meter = {read_frame, free_auto_exposure},
                         .source = gg_source_ref (source),
                         .text = g_strdup (text[0] != '\0' ? text : "on"),
                         .state = GG_EXPOSURE_ADJUSTING,
                         .settings = settings,
                         .loop = {.target = settings.target}};
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  self->thread = g_thread_new ("gg-exposure", run, self);
  return &self->meter;
}

gboolean
gg_stream_set_auto_exposure (GgStream *stream, const char *text, GError **error)
{
  g_return_val_if_fail (stream != NULL, FALSE);
  gboolean is_on = text != NULL;
  gboolean is_switch = text == NULL || gg_text_to_boolean (text, &is_on);
  GgMeter *meter = NULL;

  if ((is_on || !is_switch) && (meter = new_auto_exposure (stream->source, text, error)) == NULL)
    return FALSE;
  gboolean ok = gg_stream_swap_meter (stream, &meter, error);
  if (meter != NULL)
    meter->free (meter);
  return ok;
}

char *
gg_stream_dup_auto_exposure (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, NULL);
  GG_HOLD (&stream->status.lock);
  return stream->meter != NULL ? g_strdup (((AutoExposure *) stream->meter)->text) : NULL;
}

GgExposureState
gg_stream_get_exposure_state (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, GG_EXPOSURE_OFF);
  GG_HOLD (&stream->status.lock);
  return stream->meter != NULL ? g_atomic_int_get (&((AutoExposure *) stream->meter)->state)
                               : GG_EXPOSURE_OFF;
}

gboolean
gg_auto_exposure_is_idle (GgStream *stream)
{
  GG_HOLD (&stream->status.lock);
  AutoExposure *self = (AutoExposure *) stream->meter;

  g_mutex_lock (&self->lock);
  gboolean is_idle = !self->has_reading && !self->is_adjusting;
  g_mutex_unlock (&self->lock);
  return is_idle;
}
