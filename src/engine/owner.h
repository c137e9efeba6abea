/* What a run tells the stream that it works for. `stream` is a g_atomic_rc_box. */
#pragma once

#include "engine/policy.h"
#include "source/source.h"

typedef struct GgRun GgRun;

typedef struct {
  GgRun *run;
  /* The stream closes it as its state changes, so that nobody sees one without the other. */
  GgSink *sink;
  GgRun *successor;    /* NULL unless the stream goes on */
  const GError *cause; /* NULL for a stop or a change of settings */
  guint n_cancelled;   /* frames that had not been delivered yet */
} GgEnding;

typedef struct {
  /* These are called with the scheduler's lock held. */

  /* Takes the reference. Returns an older frame that is dropped for it, or NULL. */
  GgFrame *(*deliver) (gpointer stream, GgFrame *frame);
  /* For each frame whose work is done, before it is handed on. */
  void (*note_finished) (gpointer stream, GgFrame *frame);
  void (*count_loss) (gpointer stream, GgCounter counter, guint64 n_frames, const char *reason,
                      GgBottleneck bottleneck);
  /* Whether the application should spin for its next frame. */
  void (*set_spinning) (gpointer stream, gboolean spinning);
  /* Returns the frames that the application has not taken. */
  GQueue (*end) (gpointer stream, const GgEnding *ending);

  /* These with no lock of the engine's. */

  void (*note_plain_copy) (gpointer stream, char *reason);
  void (*note_torn_down) (gpointer stream, GgRun *run);
  /* Blocks until the application has taken all frames. FALSE if the run ends first. */
  gboolean (*wait_until_taken) (gpointer stream, GgRun *run);
  GgPause *(*pause) (gpointer stream, GgRun *run, const GError *loss);
  GDestroyNotify release;
} GgOwnerOps;

typedef struct {
  const GgOwnerOps *ops;
  gpointer stream;
} GgOwner;
