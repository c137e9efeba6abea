#include "engine/policy.h"

#include "image/layout.h"

#define MIB ((gsize) 1 << 20)

/* What may be left for the end: some 10 us more than nothing, or 4 where a thread spins anyway. */
#define LAST_SLICE_BYTES (MIB / 2)
#define LAST_SPUN_SLICE_BYTES (3 * MIB / 16)

#define WAKING_NS 100000

/* A damaged GigE frame holds back its successors for a while, so the pool must cover that. An
 * application with memory of its own has its ring there. */
guint
gg_policy_count_buffers (gsize payload_bytes, gboolean has_own_memory)
{
  return has_own_memory ? 4 : (guint) CLAMP (256 * MIB / payload_bytes, 4, 64);
}

/* Small frames are uploaded in batches, which need more slots to keep the link busy. */
guint
gg_policy_count_slots (gsize slot_bytes)
{
  return slot_bytes <= 48 * MIB ? (guint) CLAMP (256 * MIB / slot_bytes, 16, 64)
                                : (guint) CLAMP (GG_MAX_IMAGE_BYTES / slot_bytes, 3, 8);
}

/* An idle device gets one frame at once. With a backlog, nothing is lost by waiting for a batch. */
guint
gg_policy_count_due (GgLoad load)
{
  guint n_possible = MIN (load.n_waiting, load.n_free);
  guint batch = CLAMP (load.n_slots / 4, 1, GG_MAX_BATCH);

  if (load.n_on_device == 0)
    return MIN (n_possible, 1);
  if (n_possible >= batch)
    return batch;
  return load.n_on_device < 2 * batch ? n_possible : 0;
}

/* Each slice costs calls to the driver, so they are few: large at first, and then each a quarter of
 * the one before. A GPU that is three times as fast as the link finishes each before the frame
 * ends. The CPU is not that fast, and its slices cost nothing. */
gboolean
gg_policy_is_slice_due (GgArrival progress, gboolean is_host)
{
  gsize n_pending = progress.n_arrived - progress.n_queued;
  gsize n_to_come = progress.size - progress.n_arrived;

  return n_pending > 0 &&
         n_pending + n_to_come >
             (progress.is_end_near ? LAST_SPUN_SLICE_BYTES : LAST_SLICE_BYTES) &&
         (n_pending >= (is_host ? MIB / 4 : 4 * MIB) || n_pending >= 3 * n_to_come ||
          progress.step >= n_to_come);
}

/* The spinning takes a fiftieth of the frame's time at most. Less than a wake-up gains nothing. */
gboolean
gg_policy_is_end_near (GgArrival progress, gint64 elapsed_ns)
{
  gint64 spin_ns = MIN (elapsed_ns / 50, GG_NEAR_END_NS);

  return spin_ns >= 2 * WAKING_NS &&
         (double) elapsed_ns * (double) (progress.size - progress.n_arrived) <
             (double) spin_ns * (double) progress.n_arrived;
}

/* Waking the submitter takes as long as uploading 5 MB, so a thread that is awake does its work
 * where it can. One that has been spinning is the fastest, as it has the driver's code in its
 * caches. A camera's thread is spared unless latency is all, and so is a feed's that is ahead of
 * the device: its frames can then form batches. */
GgThread
gg_policy_choose_thread (GgSubmission submission)
{
  if (submission.n_frames != 1 || submission.may_block)
    return GG_THREAD_SUBMITTER;
  if (submission.is_completer_spinning && submission.is_gpu_idle &&
      (submission.is_busy_waiting || submission.is_slice))
    return GG_THREAD_COMPLETER;
  if (submission.is_busy_waiting || (submission.is_fed && submission.is_gpu_idle))
    return GG_THREAD_SOURCE;
  /* The completer has nothing else to do then, and must be awake for the last one anyway. */
  return submission.is_slice ? GG_THREAD_COMPLETER : GG_THREAD_SUBMITTER;
}

/* The pause keeps the cost to a few percent of a core. */
gboolean
gg_policy_is_worth_polling (gint64 pause_ns)
{
  return pause_ns >= 16 * GG_POLL_NS;
}

/* A device that keeps up has at most a frame each in its upload, its kernels and its download. More
 * are a backlog that it has taken as a batch. */
GgBottleneck
gg_policy_find_bottleneck (GgLoad load)
{
  if (load.n_free == 0 && 2 * load.n_on_device < load.n_slots)
    return GG_BOTTLENECK_CONSUMER;
  return load.n_free == 0 || load.n_waiting > 0 || load.n_on_device > 3 ? GG_BOTTLENECK_DEVICE
                                                                        : GG_BOTTLENECK_BUFFERS;
}

/* The stream always keeps one frame, so that it moves at all. */
gboolean
gg_policy_must_shed (GgLoad load, guint n_buffers, guint n_reserved)
{
  guint n_held = load.n_waiting + load.n_on_device;
  return n_reserved > 0 && load.n_waiting > 0 && n_held > 1 && n_held + n_reserved > n_buffers;
}
