#include "camera/acquisition.h"

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/lock.h"
#include "camera/camera.h"
#include "camera/gaps.h"
#include "camera/id-history.h"
#include "camera/latch.h"
#include "camera/locks.h"
#include "camera/payload.h"
#include "camera/receivers.h"
#include "camera/trigger-state.h"
#include "genicam/errors.h"

#define NAMELESS_PATIENCE_NS 5e8
#define READER_PATIENCE_US (30 * G_TIME_SPAN_SECOND)

struct GgAcquisition {
  ArvCamera *camera;
  const GgTree *tree; /* gone once the camera is lost */
  GgAcquisitionPlan plan;
  GgTransport *transport;
  GgTriggerLog *triggers;
  GgSource *source;
  GgPool *pool;
  GgBufferTable *table;
  GgSink *sink;
  gboolean is_acquiring;
  GgTriggerState trigger_state;

  /* For the transport's thread. */
  GgPayloadRules rules;
  GgIdHistory ids;

  GMutex gaps_lock; /* guards the two below */
  GgGaps gaps;
  gint64 nameless_ns; /* when the first of its nameless frames came */
};

GgAcquisition *
gg_acquisition_new (GgCamera *camera, GgPool *pool, GgSink *sink)
{
  GgAcquisition *self = g_new0 (GgAcquisition, 1);

  self->camera = g_object_ref (camera->aravis);
  self->tree = camera->tree;
  self->triggers = &camera->triggers;
  self->source = &camera->source;
  self->pool = pool;
  self->table = gg_buffer_table_new (pool, sizeof (GgRawFrame), self);
  self->sink = sink;
  g_mutex_init (&self->gaps_lock);
  self->plan = camera->plan;
  return self;
}

void
gg_acquisition_requeue (GgAcquisition *self, guint buffer)
{
  self->transport->ops->requeue (self->transport, buffer);
}

static void
count_nameless (GgAcquisition *self, guint64 count)
{
  if (count > 0)
    self->sink->count_loss (self->sink, GG_COUNTER_INCOMPLETE, count,
                            "A frame's leader was lost, or announced a payload that cannot be "
                            "received, such as JPEG or GenDC");
}

static void
add_nameless (GgAcquisition *self, const GgReceipt *receipt)
{
  GG_HOLD (&self->gaps_lock);

  if (self->gaps.n_nameless == 0)
    self->nameless_ns = gg_now_ns ();
  gg_gaps_add_nameless (&self->gaps, receipt->n_underruns);
}

/* Counts what was lost before this buffer, and gives the frame its id and trigger. */
static void
place_in_sequence (GgAcquisition *self, const GgReceipt *receipt, GgRawFrame *raw)
{
  GgSink *sink = self->sink;
  GG_HOLD (&self->gaps_lock);
  GgGap gap = gg_gaps_add (&self->gaps, receipt->wire_id, receipt->timestamp_ns,
                           receipt->n_underruns, receipt->n_uncertain);

  gg_id_history_add (&self->ids, receipt->wire_id, receipt->timestamp_ns, gap.length);
  count_nameless (self, gap.nameless);
  if (gap.starved > 0)
    gg_source_count_starved (self->source, sink, gap.starved);
  if (gap.missed > 0)
    sink->count_loss (sink, GG_COUNTER_MISSED, gap.missed, NULL);
  raw->id = gap.id;
  raw->timestamp_ns = receipt->timestamp_ns;
  raw->trigger_number = gg_trigger_log_match (self->triggers, raw->timestamp_ns, gap.length);
}

static gboolean
is_past (gpointer data, guint64 wire_id, guint64 timestamp_ns)
{
  return gg_id_history_is_past (&((GgAcquisition *) data)->ids, wire_id, timestamp_ns);
}

/* Counts the frame unless it can be offered. */
static gboolean
judge (GgAcquisition *self, const GgReceipt *receipt, GgRawFrame *raw)
{
  g_autoptr (GError) flaw = NULL;

  raw->host_time_ns = gg_now_ns ();
  if (!receipt->has_leader) {
    add_nameless (self, receipt);
    return FALSE;
  }
  if (is_past (self, receipt->wire_id, receipt->timestamp_ns))
    return FALSE;
  place_in_sequence (self, receipt, raw);
  if (gg_payload_read (receipt, &self->rules, raw, &flaw))
    return TRUE;
  self->sink->count_loss (self->sink, GG_COUNTER_INCOMPLETE, 1, flaw->message);
  return FALSE;
}

static gboolean
on_progress (gpointer data, const GgReceipt *receipt)
{
  GgAcquisition *self = data;
  GgRawFrame *raw = gg_buffer_table_get (self->table, receipt->buffer);

  if (!raw->is_reported && !gg_payload_foresee (receipt, &self->rules, raw))
    return FALSE;
  gsize offset = (gsize) (raw->data - receipt->data);
  gboolean is_end_near =
      gg_source_report (self->sink, raw, receipt->size - MIN (offset, receipt->size));
  self->sink->push (self->sink);
  return is_end_near;
}

static void
on_receipt (gpointer data, const GgReceipt *receipt)
{
  GgAcquisition *self = data;
  GgRawFrame *raw = gg_buffer_table_get (self->table, receipt->buffer), *returned = NULL;

  if (judge (self, receipt, raw))
    returned = gg_source_offer (self->source, self->sink, raw, NULL);
  else if (gg_source_abort (self->sink, raw))
    returned = raw;
  if (returned != NULL)
    gg_acquisition_requeue (self, returned->buffer);
  self->sink->push (self->sink);
}

/* Noted beforehand, as a trigger must not wait for a question. */
static void
note_triggers (GgAcquisition *self)
{
  const GgTriggerState *state = &self->trigger_state;

  self->trigger_state = gg_read_trigger_state (self->tree);
  gg_trigger_log_configure (self->triggers, (gint64) (1000 * MIN (state->delay_us, 1e12)),
                            state->burst);
  GG_HOLD (&self->gaps_lock);
  self->gaps.is_triggered = state->is_waiting;
}

static void
allow_for_exposure (GgAcquisition *self)
{
  self->transport->ops->allow_for_exposure (self->transport,
                                            gg_tree_get_number (self->tree, "ExposureTime", 0));
}

static gboolean
open_transport (GgAcquisition *self, GError **error)
{
  GgCamera *camera = self->source->camera;
  GgTransportSetup setup = {.camera = self->camera,
                            .pool = self->pool,
                            .listener = {is_past, on_progress, on_receipt, self},
                            .ranges = &self->source->ranges,
                            .has_chunks = self->rules.chunks != NULL,
                            .is_line_scan = self->rules.is_line_scan,
                            .is_busy_waiting = self->sink->is_busy_waiting,
                            .uses_packet_ring = g_atomic_int_get (&camera->wants_packet_ring),
                            .merges_packets = g_atomic_int_get (&camera->wants_packet_merging)};

  self->transport = gg_transports[self->plan.receiver]->open (&setup, error);
  if (self->transport == NULL)
    return FALSE;
  self->gaps.ids_wrap = self->transport->has_short_ids;
  g_atomic_int_set (&self->source->buffer_kind, self->transport->has_foreign_buffers
                                                    ? GG_BUFFERS_PRODUCER
                                                    : GG_BUFFERS_ANNOUNCED);
  return TRUE;
}

gboolean
gg_acquisition_start (GgAcquisition *self, GError **error)
{
  GError *cause = NULL;

  gg_payload_rules_init (&self->rules, self->tree, &self->plan.layout);
  gg_trigger_log_empty (self->triggers);
  note_triggers (self);
  if (!open_transport (self, error))
    return FALSE;
  allow_for_exposure (self);
  if (!self->transport->ops->start (self->transport, error))
    return FALSE;

  gg_lock_parameters (self->tree, TRUE);
  self->is_acquiring = TRUE;
  arv_camera_execute_command (self->camera, "AcquisitionStart", &cause);
  return gg_arv_ok (cause, "AcquisitionStart", error);
}

/* A recorder may still be writing from buffers that would go with the transport. FALSE if a reader
 * hangs; they are then kept for good. */
static gboolean
wait_for_readers (GgAcquisition *self)
{
  gint64 deadline_us = gg_deadline_us (READER_PATIENCE_US);

  for (guint i = 0; i < self->pool->count; i++) {
    GgRawFrame *raw = gg_buffer_table_get (self->table, i);

    while (g_atomic_int_get (&raw->n_readers) > 0) {
      if (g_get_monotonic_time () > deadline_us)
        return FALSE;
      g_usleep (G_TIME_SPAN_MILLISECOND);
    }
  }
  return TRUE;
}

void
gg_acquisition_free (GgAcquisition *self, gboolean is_lost)
{
  g_autoptr (GError) cause = NULL;

  if (self->transport != NULL)
    self->transport->ops->stop (self->transport);
  gboolean is_read =
      self->transport != NULL && self->transport->has_foreign_buffers && !wait_for_readers (self);
  gg_buffer_table_close (self->table);
  if (self->is_acquiring && !is_lost) {
    arv_camera_execute_command (self->camera, "AcquisitionStop", &cause);
    if (!g_error_matches (cause, ARV_DEVICE_ERROR, ARV_DEVICE_ERROR_TIMEOUT))
      gg_lock_parameters (self->tree, FALSE);
  }
  if (self->transport != NULL && !is_read)
    self->transport->ops->close (self->transport, is_lost);

  gg_payload_rules_clear (&self->rules);
  g_mutex_clear (&self->gaps_lock);
  gg_buffer_table_unref (self->table);
  if (is_lost)
    gg_cleanup_later (g_object_unref, self->camera);
  else
    g_object_unref (self->camera);
  g_free (self);
}

gboolean
gg_acquisition_follow_settings (GgAcquisition *self, GgChanges changes)
{
  double payload_bytes = (double) self->plan.cameras_payload_bytes;

  if (self->transport == NULL)
    return TRUE;
  if (changes & GG_CHANGE_TRIGGERS)
    note_triggers (self);
  if (changes & GG_CHANGE_REVERSAL)
    gg_payload_rules_follow_reversal (&self->rules, self->tree);
  if (changes & GG_CHANGE_PACE) {
    GG_HOLD (&self->gaps_lock);
    self->gaps.pace = (GgPace){0};
  }
  allow_for_exposure (self);
  if (changes & GG_CHANGE_OFFSETS)
    gg_payload_rules_follow_offsets (&self->rules, self->tree);
  return gg_tree_get_number (self->tree, "PayloadSize", payload_bytes) == payload_bytes;
}

gboolean
gg_acquisition_trigger (GgAcquisition *self, guint64 number, GError **error)
{
  const GgTree *tree = self->tree;
  GgClockReading reading;

  /* Without TriggerMode, a camera that has the command is left to say what it makes of it. */
  if (!self->trigger_state.is_waiting && (gg_tree_look_up (tree, "TriggerMode", NULL) != NULL ||
                                          gg_tree_look_up (tree, "TriggerSoftware", NULL) == NULL))
    return gg_fail (
        error, GG_ERROR_INVALID,
        "The camera runs freely, and takes no trigger; set its trigger source to Software");
  if (gg_trigger_log_needs_clock (self->triggers)) {
    gg_latch_read (tree, &reading, NULL);
    gg_trigger_log_note_clock (self->triggers, &reading);
  }
  gg_trigger_log_add (self->triggers, number, 0);
  gboolean ok = gg_fire_software_trigger (tree, &self->trigger_state, error);
  gg_trigger_log_confirm (self->triggers, number);
  return ok;
}

static void
settle_nameless (GgAcquisition *self)
{
  GG_HOLD (&self->gaps_lock);

  if (self->gaps.n_nameless == self->gaps.n_counted)
    return;
  /* A camera that runs freely will send a frame that tells, unless none of them has an id. */
  double period_ns = self->gaps.is_triggered ? 0 : gg_pace_get_period_ns (&self->gaps.pace);
  if ((double) (gg_now_ns () - self->nameless_ns) > NAMELESS_PATIENCE_NS + 2 * period_ns)
    count_nameless (self, gg_gaps_settle_nameless (&self->gaps));
}

GgReception
gg_acquisition_look (GgAcquisition *self)
{
  settle_nameless (self);
  return self->transport != NULL ? self->transport->ops->look (self->transport)
                                 : GG_RECEPTION_FLOWING;
}

GgLinkFacts
gg_acquisition_survey (GgAcquisition *self)
{
  GgLinkFacts facts = {.payload_bytes = self->pool->buffer_bytes, .n_buffers = self->pool->count};

  if (self->transport != NULL)
    facts.transport = self->transport->ops->survey (self->transport);
  return facts;
}
