/* Step 5 of a frame's way: the completer waits for the device, and delivers the frame. */
#include "engine/steps.h"

#include "base/clock.h"
#include "base/lock.h"
#include "engine/gpu-work.h"
#include "engine/parking.h"

/* How long after a frame a completer that busy-waits goes on spinning for the next. */
#define LINGER_US 50000

/* Frames that go without polling after it has been in vain. */
#define N_UNPOLLED 15

/* For a completer that has been woken or has queued a slice, and has nothing in flight yet. */
static gint64
find_spin_us (const GgScheduler *self)
{
  if (self->settings->is_busy_waiting && self->partial.slot != NULL)
    return LINGER_US;
  if (self->partial.progress.is_end_near)
    return (GG_NEAR_END_NS + GG_POLL_NS) / 1000;
  return self->submitter.is_in_device ? GG_POLL_NS / 1000 : 0;
}

static void
wait_for_work (GgScheduler *self)
{
  gint64 spin_until_us = gg_deadline_us (self->settings->is_busy_waiting ? LINGER_US : 0);

  /* Frames are awaited after the end too, so that a stage that hangs then is still noticed. */
  while (!self->is_abandoned && get_oldest (self, GG_SLOT_IN_FLIGHT) == NULL &&
         (!self->has_ended || self->submitter.is_in_device)) {
    self->is_completer_spinning = !self->has_ended && g_get_monotonic_time () < spin_until_us;
    if (gg_scheduler_is_task_for (self, GG_THREAD_COMPLETER)) {
      self->is_completer_spinning = FALSE;
      self->completer.is_in_device = TRUE;
      gg_scheduler_submit (self);
      self->completer.is_in_device = FALSE;
      gg_scheduler_announce (self);
      spin_until_us = gg_deadline_us (find_spin_us (self));
      continue;
    }
    /* What it was left may no longer be for it. */
    gg_scheduler_announce (self);
    if (self->is_completer_spinning) {
      gg_condition_spin (&self->completer.has_work, &self->lock, spin_until_us);
    } else {
      gg_condition_sleep (&self->completer.has_work, &self->lock, G_MAXINT64);
      spin_until_us = gg_deadline_us (find_spin_us (self));
    }
  }
  self->is_completer_spinning = FALSE;
}

static GgSlot *
take_in_flight (GgScheduler *self)
{
  GG_HOLD (&self->lock);

  wait_for_work (self);
  GgSlot *slot = self->is_abandoned ? NULL : get_oldest (self, GG_SLOT_IN_FLIGHT);
  self->completer.is_in_device = slot != NULL;
  self->completer.is_done = slot == NULL;
  if (slot != NULL)
    gg_slot_move (&self->slots, slot, GG_SLOT_IN_FLIGHT, GG_SLOT_AWAITED);
  else
    gg_scheduler_announce (self);
  return slot;
}

static gboolean
unref_unless_last (GgFrame *frame)
{
  for (gint refs; (refs = g_atomic_int_get (&frame->refs)) > 1;)
    if (g_atomic_int_compare_and_exchange (&frame->refs, refs, refs - 1))
      return TRUE;
  return FALSE;
}

/* Returns a frame to let go of, or NULL. */
static GgFrame *
hand_on (GgScheduler *self, GgSlot *slot, GgPlaceListener *listener)
{
  slot->frame.ready_ns = gg_now_ns ();
  self->owner.ops->note_finished (self->owner.stream, &slot->frame);
  if (!is_batched (self)) {
    self->sink.ref (&self->sink);
    g_atomic_int_set (&slot->frame.refs, 1);
    return self->owner.ops->deliver (self->owner.stream, &slot->frame);
  }

  slot->is_unworked = FALSE;
  g_atomic_int_set (&self->has_misfits, !slot->fits_place);
  if (!slot->fits_place)
    count_lost (self, GG_COUNTER_INCOMPLETE, 0,
                "The frame's image is not of the size that its batch has; resize= makes all alike");
  *listener =
      gg_slot_settle_place (slot, slot->fits_place ? GG_COUNTER_DELIVERED : GG_COUNTER_INCOMPLETE);
  /* The rig has a reference too, unless it has been stopped. Dropping this one under the lock
   * leaves the application's as the last, after which its CUDA streams may go. */
  return unref_unless_last (&slot->frame) ? NULL : &slot->frame;
}

static void
deliver (GgScheduler *self, GgSlot *slot)
{
  GgRawFrame *origin = NULL;
  GgFrame *dropped = NULL;
  GgPlaceListener listener = {0};

  g_mutex_lock (&self->lock);
  if (self->has_ended) {
    gg_slot_move (&self->slots, slot, GG_SLOT_AWAITED, GG_SLOT_CANCELLED);
  } else if (slot == self->unoffered) {
    gg_slot_move (&self->slots, slot, GG_SLOT_AWAITED, GG_SLOT_FREE);
    origin = g_steal_pointer (&slot->origin);
    self->unoffered = NULL;
  } else {
    gg_slot_move (&self->slots, slot, GG_SLOT_AWAITED, GG_SLOT_DELIVERED);
    origin = g_steal_pointer (&slot->origin);
    if (slot->is_plain_copy)
      g_atomic_int_set (&self->source->buffer_kind, GG_BUFFERS_COPIED);
    dropped = hand_on (self, slot, &listener);
  }
  self->completer.is_in_device = FALSE;
  gg_scheduler_announce (self);
  g_mutex_unlock (&self->lock);

  if (origin != NULL)
    gg_source_release (self->source, origin);
  if (dropped != NULL)
    gg_frame_unref (dropped);
  gg_place_listener_call (listener);
}

gpointer
gg_scheduler_run_completer (gpointer data)
{
  GgScheduler *self = data;
  guint n_unpolled = 0;

  for (GgSlot *slot; (slot = take_in_flight (self)) != NULL;) {
    g_autoptr (GError) error = NULL;

    if (slot->is_polled && n_unpolled > 0)
      n_unpolled--;
    else if (slot->is_polled && !gg_slot_poll (slot, GG_POLL_NS))
      n_unpolled = N_UNPOLLED;
    if (!gg_slot_await (slot, &error))
      self->sink.finish (&self->sink, error);
    deliver (self, slot);
  }
  return NULL;
}
