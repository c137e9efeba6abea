/* Changing a stream's pipelines, and switching their stages. */
#include "stream/stream.h"

#include "base/error.h"
#include "base/lock.h"
#include "engine/launch.h"

/* Edits a copy of a set, which borrows its members. */
static gboolean
edit_set (GgPipelineSet *set, const char *name, GgPipeline *pipeline, GgHeldBalance *balance,
          GError **error)
{
  guint at = 0;

  while (at < set->count && !g_str_equal (set->names[at], name))
    at++;
  if (pipeline != NULL) {
    if (at == GG_MAX_PIPELINES)
      return gg_fail (error, GG_ERROR_LIMIT, "A stream has at most %d pipelines", GG_MAX_PIPELINES);
    set->names[at] = (char *) name;
    set->pipelines[at] = pipeline;
    set->balances[at] = balance;
    set->count = MAX (set->count, at + 1);
    return TRUE;
  }

  if (at == set->count)
    return gg_fail (error, GG_ERROR_NOT_FOUND, "The stream has no pipeline \"%s\"", name);
  if (set->count == 1)
    return gg_fail (error, GG_ERROR_INVALID, "\"%s\" is the stream's only pipeline", name);
  for (set->count--; at < set->count; at++) {
    set->names[at] = set->names[at + 1];
    set->pipelines[at] = set->pipelines[at + 1];
    set->balances[at] = set->balances[at + 1];
  }
  return TRUE;
}

static void
report_upload (GgStream *stream, const GgRun *run)
{
  GG_HOLD (&stream->status.lock);

  if (stream->status.run == run && stream->status.is_run_launched)
    stream->status.choices.upload = run->workspace->upload;
}

gboolean
gg_stream_set_pipeline (GgStream *stream, const char *name, GgPipeline *pipeline, GError **error)
{
  g_return_val_if_fail (stream != NULL, FALSE);
  GG_HOLD (&stream->pipelines_lock);
  g_autoptr (GgRun) run = gg_stream_dup_run (stream);
  GgPipelineSet old = stream->pipelines, set = old;
  g_autoptr (GgHeldBalance) balance = pipeline != NULL ? gg_held_balance_new (pipeline) : NULL;

  if (!edit_set (&set, name != NULL ? name : old.names[0], pipeline, balance, error) ||
      (run != NULL && !gg_run_change_pipelines (run, &set, error)))
    return FALSE;
  if (run != NULL)
    report_upload (stream, run);

  for (guint i = 0; i < set.count; i++) {
    set.names[i] = g_strdup (set.names[i]);
    gg_pipeline_ref (set.pipelines[i]);
    if (set.balances[i] != NULL)
      g_atomic_rc_box_acquire (set.balances[i]);
  }
  stream->pipelines = set;
  gg_pipeline_set_release_members (&old);
  return TRUE;
}

void
gg_stream_forget_balances (GgStream *stream)
{
  GG_HOLD (&stream->pipelines_lock);
  GgPipelineSet *set = &stream->pipelines;

  for (guint i = 0; i < set->count; i++) {
    g_clear_pointer (&set->balances[i], g_atomic_rc_box_release);
    set->balances[i] = gg_held_balance_new (set->pipelines[i]);
  }
}

gboolean
gg_stream_swap_meter (GgStream *stream, GgMeter **meter, GError **error)
{
  GG_HOLD (&stream->pipelines_lock);
  g_autoptr (GgRun) run = gg_stream_dup_run (stream);
  GgPipelineSet set = stream->pipelines;

  set.is_metered = *meter != NULL;
  if (run != NULL && set.is_metered != stream->pipelines.is_metered) {
    if (!gg_run_change_pipelines (run, &set, error))
      return FALSE;
    report_upload (stream, run);
  }
  stream->pipelines.is_metered = set.is_metered;

  g_mutex_lock (&stream->status.lock);
  GgMeter *previous = stream->meter;
  stream->meter = *meter;
  g_mutex_unlock (&stream->status.lock);
  *meter = previous;
  return TRUE;
}

/* The interned name that all spellings of a stage's name share, or NULL if `set` has no such stage.
 */
static const char *
find_stage (const GgPipelineSet *set, const char *name)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);

  for (guint i = 0; i < set->count; i++)
    for (guint k = 0; k < set->pipelines[i]->n_stages; k++)
      if (gg_stage_kind_is_called (set->pipelines[i]->stages[k], name))
        return g_intern_string (lower);
  return NULL;
}

gboolean
gg_stream_set_stage_enabled (GgStream *stream, const char *name, gboolean enabled, GError **error)
{
  g_return_val_if_fail (stream != NULL && name != NULL, FALSE);
  GG_HOLD (&stream->pipelines_lock);
  g_autoptr (GgRun) run = gg_stream_dup_run (stream);
  GgPipelineSet set = stream->pipelines;
  const char *key = find_stage (&set, name);

  if (key == NULL)
    return gg_fail (error, GG_ERROR_NOT_FOUND, "The stream's pipelines have no stage \"%s\"", name);
  g_autoptr (GPtrArray) disabled = set.disabled_stages =
      g_ptr_array_copy (set.disabled_stages, NULL, NULL);
  g_ptr_array_remove (disabled, (gpointer) key);
  if (!enabled)
    g_ptr_array_add (disabled, (gpointer) key);
  if (run != NULL && !gg_run_switch_stages (run, &set, error))
    return FALSE;
  g_ptr_array_unref (stream->pipelines.disabled_stages);
  stream->pipelines.disabled_stages = g_steal_pointer (&disabled);
  return TRUE;
}
