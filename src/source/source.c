#include "source/source.h"

#include "base/cleanup.h"
#include "base/error.h"
#include "base/lock.h"

gpointer
gg_source_new (gsize size, const GgSourceOps *ops, const char *address)
{
  GgSource *source = g_malloc0 (size);

  source->ops = ops;
  source->address = g_strdup (address);
  g_atomic_ref_count_init (&source->refs);
  g_mutex_init (&source->claim_lock);
  g_cond_init (&source->unclaimed);
  g_mutex_init (&source->tap_lock);
  gg_ranges_init (&source->ranges);
  return source;
}

GgSource *
gg_source_ref (GgSource *source)
{
  g_return_val_if_fail (source != NULL, NULL);
  g_atomic_ref_count_inc (&source->refs);
  return source;
}

static void
destroy (gpointer data)
{
  GgSource *source = data;

  source->ops->finalize (source);
  if (source->companion != NULL)
    source->free_companion (source->companion);
  gg_ranges_clear (&source->ranges);
  g_mutex_clear (&source->tap_lock);
  g_cond_clear (&source->unclaimed);
  g_mutex_clear (&source->claim_lock);
  g_free (source->address);
  g_free (source);
}

void
gg_source_unref (GgSource *source)
{
  g_return_if_fail (source != NULL);
  if (g_atomic_ref_count_dec (&source->refs))
    gg_cleanup_later (destroy, source);
}

const char *
gg_source_get_address (GgSource *source)
{
  g_return_val_if_fail (source != NULL, NULL);
  return source->address;
}

GgCamera *
gg_source_get_camera (GgSource *source)
{
  g_return_val_if_fail (source != NULL, NULL);
  return source->camera;
}

GgReplay *
gg_source_get_replay (GgSource *source)
{
  g_return_val_if_fail (source != NULL, NULL);
  return source->replay;
}

gboolean
gg_source_register_memory (GgSource *source, gpointer data, gsize size, GError **error)
{
  g_return_val_if_fail (source != NULL, FALSE);
  return gg_ranges_add (&source->ranges, data, size, error);
}

gboolean
gg_source_unregister_memory (GgSource *source, gpointer data, GError **error)
{
  g_return_val_if_fail (source != NULL, FALSE);
  return gg_ranges_remove (&source->ranges, data, error);
}

static void
wait_for_closing (GgSource *source)
{
  while (source->claimant != NULL && g_atomic_int_get (&source->claimant->is_closed))
    g_cond_wait (&source->unclaimed, &source->claim_lock);
}

gboolean
gg_source_claim (GgSource *source, GgSink *sink, GError **error)
{
  GG_HOLD (&source->claim_lock);

  wait_for_closing (source);
  if (source->claimant != NULL)
    return gg_fail (error, GG_ERROR_BUSY,
                    "Another stream is running on %s; stop it, or add a pipeline to it instead",
                    source->address);
  source->claimant = sink;
  return TRUE;
}

void
gg_source_unclaim (GgSource *source)
{
  GG_HOLD (&source->claim_lock);
  source->claimant = NULL;
  g_cond_broadcast (&source->unclaimed);
}

gboolean
gg_source_is_claimed (GgSource *source)
{
  GG_HOLD (&source->claim_lock);
  return source->claimant != NULL;
}

static _Thread_local gboolean is_in_stage;

void
gg_source_note_stage (gboolean is_entered)
{
  is_in_stage = is_entered;
}

gboolean
gg_source_is_called_by_stage (void)
{
  return is_in_stage;
}

void
gg_source_settle (GgSource *source)
{
  GG_HOLD (&source->claim_lock);

  if (!is_in_stage)
    wait_for_closing (source);
}

GgSink *
gg_source_dup_sink (GgSource *source)
{
  GG_HOLD (&source->claim_lock);

  if (source->claimant != NULL)
    source->claimant->ref (source->claimant);
  return source->claimant;
}

GgPause *
gg_source_pause (GgSource *source, const GError *loss)
{
  GgSink *sink = gg_source_dup_sink (source);
  if (sink == NULL)
    return NULL;

  GgPause *pause = sink->pause (sink, loss);
  sink->unref (sink);
  gg_source_settle (source);
  return pause;
}
