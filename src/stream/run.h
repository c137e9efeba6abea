/* GgRun: a stream from one start to its end, with the threads and memory that this takes. Frames
 * keep their run, and so their memory, alive. */
#pragma once

#include "stream/frame.h"

#define GG_MAX_COUNT 4096

typedef struct {
  GgDeviceOpener open_device;
  int gpu; /* -1 if none was chosen */
  GgPolicy policy;
  guint n_buffers, n_slots; /* 0 chooses */
  gboolean has_host_copy, has_timing;
} GgSettings;

/* The stream, as far as a run knows it. */
typedef struct {
  gpointer box;
  GDestroyNotify release;
  GgPause *(*pause) (GgSink *sink, const GError *loss);
} GgRunOwner;

typedef enum {
  GG_QUEUE_UPLOAD,
  GG_QUEUE_KERNELS,
  GG_QUEUE_DOWNLOAD,
  GG_N_QUEUES
} GgQueueKind;

/* A frame in a source buffer that waits for a slot. */
typedef struct {
  GList link;
  GgRawFrame raw;
} GgArrival;

struct GgRun {
  GgSink sink;
  gatomicrefcount refs;
  GgOutlet *outlet;
  GgSettings settings;
  GgRunOwner owner;

  /* Set up by the launch. Teardown takes this lock, and so waits for a launch to give up. */
  GMutex launch_lock;
  GgSource *source;
  gboolean has_claimed_source, has_started_source;
  GgLayout layout;
  GgDevice *device;
  GgQueue *queues[GG_N_QUEUES];
  GgDepot *depot;
  GgPool *pool;
  GgArrival *arrivals; /* one per buffer */
  GgBlock *inputs;     /* the uploaded payloads, one per slot */
  GgFrame *frames;
  guint n_slots;
  GThread *submitter, *completer;

  /* Under the outlet's lock. */
  gboolean is_launched, has_ended;
  guint64 end_mark; /* the outlet's count of state changes at the end */
  GgWorkspace *workspace;
  GQueue arrived, free, in_flight;
  guint n_underway; /* offered, and not yet ready or lost */
  GCond submitter_has_work, completer_has_work;
};

/* Becomes the outlet's run, which owns the returned reference. Needs the outlet's lock. The run
 * keeps the owner's g_atomic_rc_box. */
GgRun *gg_run_new (GgOutlet *outlet, GgSource *source, const GgSettings *settings,
                   const GgRunOwner *owner);
GgRun *gg_run_ref (GgRun *run);

/* Does not block. */
void gg_run_unref (GgRun *run);

/* Sets everything up and starts the source. Blocks. After a failure the run must be ended. */
gboolean gg_run_launch (GgRun *run, const GgPipelineSet *set, GError **error);

/* Switches a launched run to other pipelines. Blocks. Succeeds idly if the run has ended. */
gboolean gg_run_change_pipelines (GgRun *run, const GgPipelineSet *set, GError **error);

/* Stops the run, or fails it if `error` is set; a lost GPU fails every run on that backend. Does
 * not block, and needs the outlet's lock free. Returns FALSE if the run had ended already. */
gboolean gg_run_end (GgRun *run, const GError *error);

/* Ends the run but not its stream, which gets a run that has yet to be launched. `loss`, if set,
 * makes the state GG_STATE_RECONNECTING. Returns a reference, or NULL if the run had ended. */
GgRun *gg_run_replace (GgRun *run, const GError *loss);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgRun, gg_run_unref)
