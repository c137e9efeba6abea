#include "stream/sink.h"

#include "base/error.h"
#include "base/lock.h"
#include "stream/run.h"

/* Where frames pile up as this one arrives, which is to blame if the next finds no buffer. */
static GgBottleneck
find_bottleneck (const GgRun *run)
{
  if (run->free.length == 0 && 2 * run->n_on_device < run->n_slots)
    return GG_BOTTLENECK_CONSUMER;
  return run->free.length == 0 || run->arrived.length > 0 ? GG_BOTTLENECK_DEVICE
                                                          : GG_BOTTLENECK_BUFFERS;
}

static GgRawFrame *
offer (GgSink *sink, GgRawFrame *raw)
{
  GgRun *run = (GgRun *) sink;
  GG_HOLD (&run->outlet->lock);
  GgRawFrame *displaced = NULL;

  if (run->has_ended)
    return raw;
  run->outlet->bottleneck = find_bottleneck (run);
  if (run->settings.policy == GG_POLICY_LATEST && run->arrived.length > 0) {
    displaced = g_queue_pop_head_link (&run->arrived)->data;
    gg_outlet_count_loss (run->outlet, GG_COUNTER_DROPPED, 1, NULL);
    run->n_underway--;
  }
  g_queue_push_tail_link (&run->arrived, &raw->link);
  run->n_underway++;
  return displaced;
}

static void
count_loss (GgSink *sink, GgCounter counter, guint64 n_frames, const char *reason)
{
  GgRun *run = (GgRun *) sink;
  GG_HOLD (&run->outlet->lock);

  if (!run->has_ended)
    gg_outlet_count_loss (run->outlet, counter, n_frames, reason);
}

static gboolean
drain (GgSink *sink)
{
  GgRun *run = (GgRun *) sink;
  GG_HOLD (&run->outlet->lock);

  while (!run->has_ended && (!run->is_launched || run->n_underway + run->outlet->ready.length > 0))
    gg_outlet_wait (run->outlet, G_MAXINT64);
  return !run->has_ended;
}

static void
finish (GgSink *sink, const GError *failure)
{
  g_autoptr (GError) end = g_error_new_literal (GG_ERROR, GG_ERROR_END_OF_STREAM, "");
  gg_run_end ((GgRun *) sink, failure != NULL ? failure : end);
}

static void
ref (GgSink *sink)
{
  gg_run_ref ((GgRun *) sink);
}

static void
unref (GgSink *sink)
{
  gg_run_unref ((GgRun *) sink);
}

void
gg_sink_init (GgSink *sink)
{
  *sink = (GgSink){.offer = offer,
                   .count_loss = count_loss,
                   .drain = drain,
                   .finish = finish,
                   .ref = ref,
                   .unref = unref};
}
