/* The engine's decisions, as pure functions. */
#pragma once

#include <glib.h>

#define GG_MAX_BATCH 16

/* How long a thread polls for what is about to happen before it sleeps. */
#define GG_POLL_NS G_GINT64_CONSTANT (200000)

/* How long before the end of a frame that is arriving they may begin to. */
#define GG_NEAR_END_NS (2 * GG_POLL_NS)

/* Where a run's frames are. */
typedef struct {
  guint n_slots, n_free;
  guint n_on_device; /* frames that have a slot and are not finished */
  guint n_waiting;   /* frames that have arrived and have no slot yet */
} GgLoad;

/* What a stream that starves is short of. */
typedef enum {
  GG_BOTTLENECK_BUFFERS,
  GG_BOTTLENECK_DEVICE,
  GG_BOTTLENECK_CONSUMER,
  GG_N_BOTTLENECKS
} GgBottleneck;

/* The thread that queues work on the device. */
typedef enum {
  GG_THREAD_SUBMITTER,
  GG_THREAD_SOURCE,
  GG_THREAD_COMPLETER,
} GgThread;

typedef struct {
  gboolean is_slice;
  guint n_frames;     /* in the work that is due */
  gboolean may_block; /* or runs the application's stages */
  gboolean is_gpu_idle, is_fed, is_busy_waiting, is_completer_spinning;
} GgSubmission;

/* A frame that is still arriving, in bytes. */
typedef struct {
  gsize size, n_arrived, n_queued;
  gsize step;           /* by which the latest report went on */
  gboolean is_end_near; /* so that threads spin for the rest */
} GgArrival;

/* For streams that leave these counts open. `slot_bytes` is a frame's input and results. */
guint gg_policy_count_buffers (gsize payload_bytes, gboolean has_own_memory);
guint gg_policy_count_slots (gsize slot_bytes);

/* How many of the waiting frames to submit now, as one batch. */
guint gg_policy_count_due (GgLoad load);

/* Whether to queue what has arrived of a frame. `is_host` is for the CPU backend. */
gboolean gg_policy_is_slice_due (GgArrival progress, gboolean is_host);

/* Whether to begin spinning for the rest of a frame that has taken `elapsed_ns` so far. */
gboolean gg_policy_is_end_near (GgArrival progress, gint64 elapsed_ns);

GgThread gg_policy_choose_thread (GgSubmission submission);

/* Whether the completer should be woken early and poll for a frame that has the GPU to itself, and
 * came this long after the one before. */
gboolean gg_policy_is_worth_polling (gint64 pause_ns);

/* Where frames pile up as one arrives, which is to blame if the next finds no buffer. */
GgBottleneck gg_policy_find_bottleneck (GgLoad load);

/* Whether to give up the newest waiting frame, so that a recorder keeps `n_reserved` buffers. */
gboolean gg_policy_must_shed (GgLoad load, guint n_buffers, guint n_reserved);
