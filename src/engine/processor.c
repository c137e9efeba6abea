#include "engine/processor.h"

void
gg_processor_init (GgProcessor *processor, const GgSettings *settings, GgOverrunFunc on_overrun,
                   gpointer data)
{
  processor->frames.has_timing = settings->has_timing;
  processor->wait_flags = settings->is_busy_waiting ? 0 : GG_EVENT_SLEEPS;
  g_mutex_init (&processor->frames.consumers_lock);
  g_mutex_init (&processor->frames.download_lock);
  gg_time_limit_init (&processor->stage_limit, settings->stage_limit_us, on_overrun, data);
}

static gboolean
make_queues (GgProcessor *processor, GError **error)
{
  GgDevice *device = processor->frames.device;

  for (int i = 0; i < GG_N_QUEUES; i++)
    if ((processor->queues[i] = device->ops->queue_new (device, error)) == NULL)
      return FALSE;
  processor->upload_bounce = processor->frames.download_bounce =
      (GgBounce){.device = device, .flags = processor->wait_flags};
  processor->frames.download_queue = device->ops->queue_new (device, error);
  return processor->frames.download_queue != NULL;
}

static gboolean
make_events (const GgProcessor *processor, GgFrame *frame, GError **error)
{
  GgDevice *device = processor->frames.device;
  gboolean has_timing = processor->frames.has_timing;

  for (int mark = 0; mark < GG_N_MARKS; mark++) {
    gboolean may_be_last = mark == GG_MARK_KERNELS_DONE || mark == GG_MARK_DOWNLOADED;
    GgEventFlags flags =
        (has_timing ? GG_EVENT_TIMED : 0) | (may_be_last ? processor->wait_flags : 0);

    if ((has_timing || mark % 2 == 1) &&
        (frame->marks[mark] = device->ops->event_new (device, flags, error)) == NULL)
      return FALSE;
  }
  for (int i = 0; i < GG_MAX_CONSUMER_QUEUES; i++)
    if ((frame->consumers.events[i] = device->ops->event_new (device, GG_EVENT_SLEEPS, error)) ==
        NULL)
      return FALSE;
  return TRUE;
}

gboolean
gg_processor_equip (GgProcessor *processor, guint n_slots, gsize payload_bytes, GError **error)
{
  GgDevice *device = processor->frames.device;

  if (!make_queues (processor, error))
    return FALSE;
  processor->payload_bytes = payload_bytes;
  processor->slots = g_new0 (GgSlot, n_slots);
  while (processor->n_slots < n_slots) {
    GgSlot *slot = &processor->slots[processor->n_slots];

    slot->index = processor->n_slots++;
    slot->frame.link.data = &slot->frame;
    slot->frame.context = &processor->frames;
    if (!make_events (processor, &slot->frame, error))
      return FALSE;
  }
  if (gg_device_is_host (device))
    return TRUE;
  processor->inputs =
      gg_block_new (device, GG_BLOCK_DEVICE, gg_pool_measure (n_slots, payload_bytes), error);
  return processor->inputs != NULL;
}

void
gg_processor_drain (GgProcessor *processor)
{
  GgDevice *device = processor->frames.device;

  for (int i = 0; i < GG_N_QUEUES && processor->queues[i] != NULL; i++) {
    device->ops->drain (device, processor->queues[i], NULL);
    device->ops->queue_free (device, processor->queues[i]);
  }
  for (guint i = 0; i < processor->n_slots; i++)
    g_clear_pointer (&processor->slots[i].pin, gg_pin_unref);
}

void
gg_processor_free_inputs (GgProcessor *processor)
{
  gg_bounce_clear (&processor->upload_bounce);
  g_clear_pointer (&processor->inputs, gg_block_free);
}

gboolean
gg_slot_wait_for_consumers (GgSlot *slot, GError **error)
{
  GgDevice *device = slot->frame.context->device;
  GgConsumers *consumers = &slot->frame.consumers;

  for (guint i = 0; i < consumers->count; i++)
    if (!device->ops->host_wait (device, consumers->events[i], error))
      return FALSE;
  consumers->count = 0;
  return TRUE;
}

static void
free_events (GgDevice *device, GgEvent **events, guint count)
{
  for (guint i = 0; i < count; i++)
    if (events[i] != NULL)
      device->ops->event_free (device, events[i]);
}

void
gg_processor_clear (GgProcessor *processor)
{
  GgFrameContext *frames = &processor->frames;

  for (guint i = 0; i < processor->n_slots; i++) {
    GgSlot *slot = &processor->slots[i];

    gg_slot_wait_for_consumers (slot, NULL);
    free_events (frames->device, slot->frame.marks, GG_N_MARKS);
    free_events (frames->device, slot->frame.consumers.events, GG_MAX_CONSUMER_QUEUES);
    g_clear_pointer (&slot->workspace, gg_workspace_unref);
  }
  g_free (processor->slots);
  gg_bounce_clear (&frames->download_bounce);
  if (frames->download_queue != NULL)
    frames->device->ops->queue_free (frames->device, frames->download_queue);
  gg_time_limit_clear (&processor->stage_limit);
  g_mutex_clear (&frames->download_lock);
  g_mutex_clear (&frames->consumers_lock);
}
