/* A frame is a slot of its run, seen from the application. */
#pragma once

#include "backend/pins.h"
#include "source/source.h"
#include "stream/outlet.h"
#include "stream/workspace.h"

#include <gpugrab/frame.h>

#define GG_MAX_CONSUMER_QUEUES 4

/* A frame passes these on the GPU. Those that begin a step exist only for timing. */
typedef enum {
  GG_MARK_UPLOAD_BEGUN,
  GG_MARK_UPLOADED,
  GG_MARK_KERNELS_BEGUN,
  GG_MARK_KERNELS_DONE,
  GG_MARK_DOWNLOAD_BEGUN,
  GG_MARK_DOWNLOADED,
  GG_N_MARKS,
} GgMark;

struct GgFrame {
  GList link; /* in the free, in-flight or ready queue; in none while the application has it */
  GgRun *run;
  guint slot;
  gint refs;

  GgEvent *marks[GG_N_MARKS];
  GgMark last_mark;
  GgQueue *consumer_queues[GG_MAX_CONSUMER_QUEUES];
  GgEvent *consumer_events[GG_MAX_CONSUMER_QUEUES];
  guint n_consumers; /* until the slot's next use has been ordered after them */

  GgWorkspace *workspace;
  GgRawFrame *origin; /* the source's, until that has it back; under the outlet's lock */
  GgRawFrame raw;
  const guint8 *input; /* where the kernels read it */
  gboolean is_uploaded, is_plain_copy;
  gboolean is_alone;  /* on the device when it was submitted, and with no consumer to wait for */
  gboolean is_polled; /* for a moment, before the completer sleeps on it */
  GgFrame *next_in_batch;
  gint64 shared_upload_ns; /* its part of its batch's time; 0 outside a batch */
  GgPin *pin;              /* of the application's memory, while that is read */
  gint64 ready_ns, delivered_ns;
  GgImage images[GG_MAX_PIPELINES];
};

/* The mark that stands for `mark`: on one queue, a step begins where the one before ends. */
static inline GgMark
gg_frame_find_mark (const GgFrame *frame, GgMark mark)
{
  gboolean follows =
      mark == GG_MARK_DOWNLOAD_BEGUN || (mark == GG_MARK_KERNELS_BEGUN && frame->is_uploaded);
  return frame->is_alone && follows ? mark - 1 : mark;
}
