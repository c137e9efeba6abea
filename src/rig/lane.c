/* Takes one stream's frames to the matcher, each with the time of its exposure. */
#include "rig/rig.h"

#include "base/error.h"
#include "base/lock.h"
#include "frame/frame.h"
#include "stream/stream.h"

/* An exposure comes before its frame's arrival, give or take the estimate, and not minutes before.
 */
#define SLACK_NS 5000000
#define MAX_AGE_NS G_GINT64_CONSTANT (60000000000)

#define LATCH_PAUSE_US 500000

static gboolean
translate_by_latch (GgLane *lane, GgFrame *frame, gint64 *time_ns)
{
  gint64 arrival_ns = gg_frame_get_host_time_ns (frame);

  if (lane->by_latch.n_points == 0)
    return FALSE;
  *time_ns = gg_clock_to_host_ns (&lane->by_latch, gg_frame_get_timestamp_ns (frame));
  return *time_ns <= arrival_ns + SLACK_NS && *time_ns >= arrival_ns - MAX_AGE_NS;
}

/* Arrivals lag by the exposure and the transfer, which differ between cameras. So they count only
 * where the clock cannot be latched. May let go of the lock for a while. */
static gint64
find_time_ns (GgLane *lane, GgFrame *frame, gboolean has_reconnected)
{
  GgRig *rig = lane->rig;
  guint64 timestamp_ns = gg_frame_get_timestamp_ns (frame);
  gboolean may_be_reset = has_reconnected || timestamp_ns < lane->by_arrival.last_camera_ns;
  gint64 time_ns = 0;

  if (may_be_reset)
    lane->by_arrival.n_points = lane->by_latch.n_points = 0;
  gg_clock_add (&lane->by_arrival, timestamp_ns, G_MININT64, gg_frame_get_host_time_ns (frame));
  if (rig->settings.match == GG_MATCH_TIMESTAMP)
    return (gint64) MIN (timestamp_ns, G_MAXINT64 / 2);
  if (frame->raw.set_time_ns != 0)
    return frame->raw.set_time_ns;

  /* Frames do not wait for a camera whose clock has never been read. */
  if (lane->last_reading_ns != 0 &&
      (may_be_reset || (!translate_by_latch (lane, frame, &time_ns) &&
                        g_get_monotonic_time () - lane->latched_us > LATCH_PAUSE_US))) {
    g_mutex_unlock (&rig->lock);
    gg_lane_latch (lane, 16);
    g_mutex_lock (&rig->lock);
  }
  return translate_by_latch (lane, frame, &time_ns)
             ? time_ns
             : gg_clock_to_host_ns (&lane->by_arrival, timestamp_ns);
}

static gboolean
add_frame (GgLane *lane, GgFrame *frame, gboolean has_reconnected)
{
  GgRig *rig = lane->rig;
  GG_HOLD (&rig->lock);
  gint64 time_ns = find_time_ns (lane, frame, has_reconnected);
  gboolean is_running = rig->state == GG_STATE_RUNNING;
  guint64 set_number = is_running ? gg_matcher_add (&rig->matcher, lane->index, frame, time_ns,
                                                    g_get_monotonic_time ())
                                  : 0;

  lane->taken_ns = gg_frame_get_host_time_ns (frame);
  gg_source_note_set (lane->stream->source, &frame->raw, set_number, time_ns);
  if (set_number == 0) {
    rig->counters[GG_RIG_LATE_FRAMES] += (guint64) is_running;
    gg_stream_account (lane->stream, is_running ? GG_COUNTER_DROPPED : GG_COUNTER_CANCELLED);
    gg_frame_unref (frame);
  }
  if (is_running)
    gg_rig_deliver (rig);
  return is_running;
}

gpointer
gg_lane_take_frames (gpointer data)
{
  GgLane *lane = data;
  GgRig *rig = lane->rig;
  g_autoptr (GError) end = NULL;
  guint n_reconnects = 0;

  for (GgFrame *frame; (frame = gg_stream_borrow_frame (lane->stream, &end)) != NULL;) {
    guint before = n_reconnects;
    n_reconnects = gg_stream_get_reconnect_count (lane->stream);
    if (!add_frame (lane, frame, n_reconnects != before))
      return NULL;
  }

  GG_HOLD (&rig->lock);
  if (rig->state != GG_STATE_RUNNING)
    return NULL;
  if (rig->error == NULL && end->code != GG_ERROR_END_OF_STREAM &&
      end->code != GG_ERROR_NOT_RUNNING)
    rig->error = g_steal_pointer (&end);
  rig->matcher.absent |= G_GUINT64_CONSTANT (1) << lane->index;
  lane->has_ended = TRUE;
  rig->n_running--;
  gg_rig_deliver (rig);
  return NULL;
}
