#include "engine/trail.h"

#include "memory/pages.h"

gboolean
gg_trail_keeps (GgAuxiliaryKind kind)
{
  return kind == GG_AUXILIARY_JOINED || kind == GG_AUXILIARY_HISTORY || kind == GG_AUXILIARY_SUMS;
}

/* Of the auxiliaries before `end`. */
static gsize
measure (const GgPlan *plan, GgAuxiliaryKind end)
{
  gsize size = 0;

  for (GgAuxiliaryKind kind = 0; kind < end; kind++)
    if (gg_trail_keeps (kind))
      size += gg_round_up (plan->auxiliaries[kind].size, GG_DEVICE_ALIGNMENT);
  return size;
}

gboolean
gg_trail_is_needed (const GgPlan *plan)
{
  return measure (plan, GG_N_AUXILIARIES) > 0;
}

GgTrail *
gg_trail_new (const GgPlan *plan, GgDevice *device, GError **error)
{
  GgBlock *block = gg_block_new (device, GG_BLOCK_DEVICE, measure (plan, GG_N_AUXILIARIES), error);

  if (block == NULL)
    return NULL;
  GgTrail *trail = g_atomic_rc_box_new0 (GgTrail);
  trail->block = block;
  return trail;
}

GgTrail *
gg_trail_ref (GgTrail *trail)
{
  return g_atomic_rc_box_acquire (trail);
}

static void
clear_trail (gpointer data)
{
  gg_block_free_later (((GgTrail *) data)->block);
}

void
gg_trail_unref (GgTrail *trail)
{
  g_atomic_rc_box_release_full (trail, clear_trail);
}

void
gg_trail_lend (const GgTrail *trail, const GgPlan *plan, gpointer *auxiliaries)
{
  for (GgAuxiliaryKind kind = 0; kind < GG_N_AUXILIARIES; kind++)
    if (gg_trail_keeps (kind) && plan->auxiliaries[kind].size > 0)
      auxiliaries[kind] = trail->block->data + measure (plan, kind);
}

/* Ids show a reset or a seek, and rows a loss that the ids hide. */
gboolean
gg_trail_is_followed_by (const GgTrail *trail, const GgRawFrame *raw)
{
  return raw->id == trail->next_id && raw->first_row == trail->next_row;
}

void
gg_trail_advance (GgTrail *trail, const GgRawFrame *raw, const GgJob *job)
{
  gg_history_advance (&trail->history, job);
  trail->next_id = raw->id + 1;
  trail->next_row = raw->first_row + raw->layout.height;
}
