#include "engine/slot.h"

#define TO(state) (1u << GG_SLOT_##state)

static const guint moves[GG_N_SLOT_STATES] = {
    [GG_SLOT_FREE] = TO (QUEUEING) | TO (PARKED),
    [GG_SLOT_PARKED] = TO (PLACED),
    [GG_SLOT_PLACED] = TO (QUEUEING),
    /* If the frame cannot be used, back to free, or to the rig that has placed it. */
    [GG_SLOT_QUEUEING] =
        TO (RECEIVING) | TO (IN_FLIGHT) | TO (FREE) | TO (REFUSED) | TO (CANCELLED),
    [GG_SLOT_RECEIVING] = TO (QUEUEING),
    [GG_SLOT_IN_FLIGHT] = TO (AWAITED),
    /* Back to free if it has had slices of a frame that came to nothing. */
    [GG_SLOT_AWAITED] = TO (DELIVERED) | TO (FREE) | TO (CANCELLED),
    [GG_SLOT_DELIVERED] = TO (FREE),
    [GG_SLOT_REFUSED] = TO (FREE),
};

void
gg_slot_states_init (GgSlotStates *states, GgSlot *slots, guint count)
{
  for (GgSlot *slot = slots; slot < slots + count; slot++) {
    slot->link.data = slot;
    g_queue_push_tail_link (&states->in[GG_SLOT_FREE], &slot->link);
  }
}

gboolean
gg_slot_may_move (GgSlotState from, GgSlotState to)
{
  return (moves[from] >> to & 1) != 0;
}

void
gg_slot_move (GgSlotStates *states, GgSlot *slot, GgSlotState from, GgSlotState to)
{
  if (slot->state != from || !gg_slot_may_move (from, to))
    g_error ("Slot %u is in state %d, and cannot move from %d to %d", slot->index, slot->state,
             from, to);
  g_queue_unlink (&states->in[from], &slot->link);
  g_queue_push_tail_link (&states->in[to], &slot->link);
  slot->state = to;
}
