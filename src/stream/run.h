/* GgRun: a stream from one start to its end, with the threads and memory that this takes. Frames
 * keep their run, and so their memory, alive. */
#pragma once

#include "stream/ferry.h"
#include "stream/frame.h"
#include "stream/watch.h"

#define GG_MAX_COUNT 4096

typedef struct {
  GgDeviceOpener open_device;
  int gpu;    /* -1 if none was chosen */
  guint turn; /* then the stream takes the device with this number, counted round */
  GgPolicy policy;
  GgUpload upload;
  guint n_buffers, n_slots; /* 0 chooses */
  gboolean has_host_copy, has_timing, is_busy_waiting;
  gint64 stage_limit_us;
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

typedef struct {
  GThread *thread;
  GCond has_work;
  gboolean is_in_device; /* where a stage that overruns may keep it for good */
  gboolean is_done;
} GgWorker;

struct GgRun {
  GgSink sink;
  gatomicrefcount refs;
  GgOutlet *outlet;
  GgSettings settings;
  GgRunOwner owner;
  GgWatch watch;

  /* Set up by the launch. Teardown takes this lock, and so waits for a launch to give up. */
  GMutex launch_lock;
  GgSource *source;
  gboolean has_claimed_source, has_started_source;
  GgLayout layout;
  GgDevice *device;
  GgQueue *queues[GG_N_QUEUES];
  GgDepot *depot;
  GgPool *pool;
  GgBlock *inputs; /* the uploaded payloads, one per slot */
  GgUpload upload;
  GgFerry upload_ferry;
  GgFrame *frames;
  guint n_slots;

  /* For gg_image_download(), which outlasts the queues above. */
  GMutex fetch_lock;
  GgQueue *fetch_queue;
  GgFerry fetch_ferry;

  /* Under the outlet's lock. */
  gboolean is_launched, has_ended;
  gboolean is_abandoned; /* its work may never finish, so its memory is never freed */
  guint64 end_mark;      /* the outlet's count of state changes at the end */
  GgWorkspace *workspace;
  GQueue arrived, free, in_flight;
  guint n_underway;  /* offered, and not yet ready or lost */
  guint n_on_device; /* those of them that have a slot */
  GgWorker submitter, completer;
  gboolean is_completer_spinning;
  gint64 last_offered_ns; /* of the latest frame to get a slot */
  GCond workers_have_settled;
};

/* Becomes the outlet's run, which owns the returned reference. Needs the outlet's lock. The run
 * keeps the owner's g_atomic_rc_box. */
GgRun *gg_run_new (GgOutlet *outlet, GgSource *source, const GgSettings *settings,
                   const GgRunOwner *owner);
GgRun *gg_run_ref (GgRun *run);

/* Does not block. */
void gg_run_unref (GgRun *run);

/* From now until its teardown, the run is told when its GPU is lost. */
void gg_run_enlist (GgRun *run);

/* Stops the run, or fails it if `error` is set; a lost GPU fails every run on that backend. Does
 * not block, and needs the outlet's lock free. Returns FALSE if the run had ended already. */
gboolean gg_run_end (GgRun *run, const GError *error);

/* Ends the run but not its stream, which gets a run that has yet to be launched. `loss`, if set,
 * makes the state GG_STATE_RECONNECTING. Returns a reference, or NULL if the run had ended. */
GgRun *gg_run_replace (GgRun *run, const GError *loss);

/* gg_pin_find(), which also notes for the application when memory is not pinned. */
GgPin *gg_run_find_pin (GgRun *run, gconstpointer data, gsize size);

/* For an event that a thread will wait for. */
GgEventFlags gg_run_get_wait_flags (const GgRun *run);

/* In launch.c: */

/* Sets everything up and starts the source. Blocks. After a failure the run must be ended. */
gboolean gg_run_launch (GgRun *run, const GgPipelineSet *set, GError **error);

/* Switch a launched run to other pipelines, or its stages on and off. Both block, and succeed idly
 * if the run has ended. */
gboolean gg_run_change_pipelines (GgRun *run, const GgPipelineSet *set, GError **error);
gboolean gg_run_switch_stages (GgRun *run, const GgPipelineSet *set, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgRun, gg_run_unref)
