/* GgProcessor: what a run has on its device: queues, and slots with their events and inputs. */
#pragma once

#include "engine/settings.h"
#include "engine/slot.h"
#include "stage/time-limit.h"

typedef enum {
  GG_QUEUE_UPLOAD,
  GG_QUEUE_KERNELS,
  GG_QUEUE_DOWNLOAD,
  GG_N_QUEUES
} GgQueueKind;

typedef struct {
  GgFrameContext frames;   /* first, so that a slot finds its processor */
  GgEventFlags wait_flags; /* of events that a thread waits for */
  GgTimeLimit stage_limit;

  GgQueue *queues[GG_N_QUEUES];
  GgBounce upload_bounce;
  gsize payload_bytes;
  GgBlock *inputs; /* the uploaded payloads, one per slot */
  GgSlot *slots;
  guint n_slots;
} GgProcessor;

/* `on_overrun` is for a stage that passes its time limit. */
void gg_processor_init (GgProcessor *processor, const GgSettings *settings,
                        GgOverrunFunc on_overrun, gpointer data);

/* Makes the queues and slots on the device in `frames`. */
gboolean gg_processor_equip (GgProcessor *processor, guint n_slots, gsize payload_bytes,
                             GError **error);

/* Waits for all that is queued, after which no source buffer is being read. */
void gg_processor_drain (GgProcessor *processor);

/* Frees what delivered frames do not need. This and the next can wait for the whole GPU. */
void gg_processor_free_inputs (GgProcessor *processor);

/* Frees the rest, after the consumers' work. */
void gg_processor_clear (GgProcessor *processor);

static inline GgProcessor *
gg_slot_get_processor (const GgSlot *slot)
{
  return (GgProcessor *) slot->frame.context;
}

/* Blocks until the consumers of the slot's last frame are done. For when its memory is about to
 * leave the run's queues, which could otherwise do the waiting. */
gboolean gg_slot_wait_for_consumers (GgSlot *slot, GError **error);

static inline GgDevice *
gg_slot_get_device (const GgSlot *slot)
{
  return slot->frame.context->device;
}

static inline guint8 *
gg_slot_get_upload_target (const GgSlot *slot)
{
  const GgProcessor *processor = gg_slot_get_processor (slot);
  return processor->inputs->data + gg_pool_measure (slot->index, processor->payload_bytes);
}
