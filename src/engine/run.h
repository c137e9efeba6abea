/* GgRun: a stream from one start to its end, with the threads and memory that this takes. Frames
 * keep their run, and so their memory, alive. */
#pragma once

#include "engine/scheduler.h"

struct GgRun {
  GgScheduler scheduler; /* first, so that its sink's calls find the run */
  GgProcessor processor;
  GgSettings settings;
  gatomicrefcount refs;

  /* Guards the rest, and the processor's set-up. Teardown takes it, and so waits for a launch or a
   * pipeline change. */
  GMutex launch_lock;
  GgSource *source;
  gboolean has_claimed_source, has_started_source;
  GgLayout layout;
  GgDevice *device;
  GgPool *pool;
  GgBlockCache *cache;
  GgWorkspace *workspace;
  GgUpload tried_upload; /* the faster one; GG_UPLOAD_AUTO if there was no trial */
};

/* What a batch must suit. */
typedef struct {
  GgDevice *device; /* a reference */
  GgShape shape;    /* of the first image */
  guint n_slots;
  gboolean has_host_copy;
} GgRunOutline;

static inline void
gg_run_outline_clear (GgRunOutline *outline)
{
  g_clear_pointer (&outline->device, gg_device_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgRunOutline, gg_run_outline_clear)

/* The run has a reference to itself until its teardown, so it must be ended. It keeps the owner. */
GgRun *gg_run_new (GgOwner owner, GgSource *source, const GgSettings *settings);
GgRun *gg_run_ref (GgRun *run);

/* Does not block. */
void gg_run_unref (GgRun *run);

/* Takes the device. From now until its teardown, the run is told when its GPU is lost. */
void gg_run_set_device (GgRun *run, GgDevice *device);

/* Stops the run, or fails it if `error` is set; a lost GPU fails every run on that backend. Does
 * not block, and needs the scheduler's lock free. Returns FALSE if the run had ended already. */
gboolean gg_run_end (GgRun *run, const GError *error);

/* Ends the run but not its stream, which gets a run that has yet to be launched. `loss`, if set,
 * makes the state GG_STATE_RECONNECTING. Returns a reference, or NULL if the run had ended. */
GgRun *gg_run_replace (GgRun *run, const GError *loss);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgRun, gg_run_unref)
