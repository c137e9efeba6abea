/* GgScheduler: moves a run's frames from its source to its stream.
 *
 *   source -> waiting -> submitter -> device -> completer -> mailbox -> application -> free slot
 *
 * The submitter queues a frame's work and the completer waits for it. They are two threads because
 * one that sleeps on a GPU event cannot also wake for a new frame.
 *
 * While the device is idle, the next frame may get its slot early, and go there in slices.
 * In a batched stream, a frame goes to its rig and back before the submitter: see parking.h. */
#pragma once

#include "base/condition.h"
#include "engine/owner.h"
#include "engine/processor.h"

typedef struct {
  GThread *thread;
  GgCondition has_work;
  gboolean is_in_device; /* where a stage that overruns may keep it for good */
  gboolean is_done;
} GgWorker;

typedef enum {
  GG_PARTIAL_ARRIVING,
  GG_PARTIAL_OFFERED,
  GG_PARTIAL_WITHDRAWN,
} GgPartialState;

/* The one frame that is worked on while it arrives. */
typedef struct {
  GgRawFrame *origin;   /* NULL if there is none */
  GgRawFrame announced; /* as it was at its first report; the source may be changing the original */
  GgPartialState state;
  GgArrival progress;
  gint64 begun_ns;
  /* From its first slice on, when the scheduler becomes a reader of the buffer. */
  GgSlot *slot;
  const GgWorkspace *workspace;
} GgPartialFrame;

typedef struct {
  GgSink sink; /* first, so that its calls find the scheduler */
  GgOwner owner;
  const GgSettings *settings;
  GgProcessor *processor;
  GgSource *source;
  guint n_buffers;
  gint has_misfits; /* atomic: the latest image did not fit its batch */

  GMutex lock; /* guards the rest, and each slot's state and origin */
  gboolean has_ended;
  gboolean is_abandoned;  /* its work may never finish, so its memory is never freed */
  GgWorkspace *workspace; /* for the frames to come; NULL until the start */
  guint64 n_rows; /* that the source has sent since the stream started, lost ones included */
  GQueue waiting;
  GgPartialFrame partial;
  GgSlotStates slots;
  GgSlot *unoffered; /* on the device with slices of a frame that does not count, or not yet */
  GgBottleneck bottleneck;
  gint64 last_offered_ns; /* of the latest frame to get a slot */
  /* Whichever thread queues work counts as the submitter meanwhile. */
  GgWorker submitter, completer;
  gboolean is_completer_spinning, is_application_spinning;
  GgCondition settled; /* a worker is done, or the last frame is */
} GgScheduler;

/* Fills in the sink's calls for frames. Those for its life cycle are up to the run; the scheduler
 * itself calls `finish` after a failure, and holds a reference for each delivered frame. */
void gg_scheduler_init (GgScheduler *self, GgOwner owner, const GgSettings *settings,
                        GgProcessor *processor, GgSource *source);
void gg_scheduler_clear (GgScheduler *self);

/* Starts the two threads, once the processor is equipped. */
gboolean gg_scheduler_start (GgScheduler *self, GgWorkspace *workspace, guint n_buffers,
                             GError **error);

void gg_scheduler_set_workspace (GgScheduler *self, GgWorkspace *workspace);

/* Needs the lock. Tells whoever has to know that frames or workers have moved on. */
void gg_scheduler_announce (GgScheduler *self);

/* Needs the lock. Slots that are free, or whose frames have yet to be delivered. */
guint gg_scheduler_count_undelivered_slots (const GgScheduler *self);

/* Blocks until no frame is under way. FALSE if the run ends first. */
gboolean gg_scheduler_drain (GgScheduler *self);

/* Needs the lock. Takes no more frames, and returns how many were under way. */
guint gg_scheduler_end (GgScheduler *self);
