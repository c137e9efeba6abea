/* A frame is a slot of its run, seen from the application. */
#pragma once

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

struct GgImage {
  const GgBranch *branch;
  GgJob job;
  guint8 *host_data;
  const GgStatistics *statistics; /* on the host */
};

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
  GgRawFrame raw;
  gint64 ready_ns, delivered_ns;
  GgImage images[GG_MAX_PIPELINES];
};
