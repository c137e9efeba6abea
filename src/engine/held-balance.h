/* The gains of balance=once. They belong to the stream, and so outlast a pause, a reconnection and
 * changes to other pipelines. Each is a g_atomic_rc_box, which only the submitter writes. */
#pragma once

#include "frame/image.h"

typedef struct {
  gint is_held; /* atomic; the gains do not change once it is set */
  float gains[3];
} GgHeldBalance;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgHeldBalance, g_atomic_rc_box_release)

/* NULL unless the pipeline has balance=once. */
GgHeldBalance *gg_held_balance_new (const GgPipeline *pipeline);

/* Puts the gains in place of the job's automatic ones, if they are known. `held` may be NULL. */
void gg_held_balance_apply (const GgHeldBalance *held, GgJob *job);

/* Whether the image may give the gains, so that the next frame must wait for it. */
gboolean gg_held_balance_awaits (const GgHeldBalance *held, const GgImage *image);

/* From such an image, once it is finished; but not if it is black in any colour. */
void gg_held_balance_take (GgHeldBalance *held, const GgImage *image);
