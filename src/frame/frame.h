/* GgFrame: a processed frame as the application sees it. The engine fills it in. */
#pragma once

#include "backend/bounce.h"
#include "backend/pins.h"
#include "frame/image.h"
#include "source/raw.h"

#include <gpugrab/frame.h>

#define GG_MAX_PIPELINES 16
#define GG_MAX_CONSUMER_QUEUES 4

typedef struct GgBatch GgBatch;

/* What the frames of one run share. It lasts as long as any of them. */
typedef struct {
  GgDevice *device;
  gboolean has_timing;

  gpointer owner;
  /* For a frame that has lost its last reference. */
  void (*recycle) (GgFrame *frame);
  /* Takes the reason why some of the application's memory is not pinned. May be NULL. */
  void (*note_plain_copy) (gpointer owner, char *reason);

  GMutex consumers_lock; /* guards the consumers of the frames that the application has */

  GMutex download_lock; /* guards the two below, which serve gg_image_download() */
  GgQueue *download_queue;
  GgBounce download_bounce;
} GgFrameContext;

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

/* The application's CUDA streams that use a frame, and how far they had got at its release. */
typedef struct {
  guint count;
  GgQueue *queues[GG_MAX_CONSUMER_QUEUES];
  GgEvent *events[GG_MAX_CONSUMER_QUEUES];
} GgConsumers;

gboolean gg_consumers_add (GgConsumers *consumers, GgQueue *queue, GError **error);

/* Whether the application is capturing a graph on one of the queues. An event that is recorded
 * there would then be part of that graph. */
gboolean gg_consumers_are_captured (const GgConsumers *consumers, GgDevice *device);

struct GgFrame {
  GList link; /* for the mailbox */
  GgFrameContext *context;
  gint refs;
  GgConsumers consumers;

  GgRawFrame raw; /* a copy of what the source said */
  guint n_images;
  GgImage images[GG_MAX_PIPELINES];

  GgEvent *marks[GG_N_MARKS];
  GgMark last_mark;
  gboolean is_uploaded, is_on_one_queue;
  gboolean has_idled; /* between an upload that went ahead and the kernels */
  gint64 shared_upload_ns, shared_kernels_ns; /* its part of its batch's time; 0 if it has marks */
  gint64 ready_ns, delivered_ns;
};

/* The mark that stands for `mark`: on one queue, a step begins where the one before ends. */
static inline GgMark
gg_frame_find_mark (const GgFrame *frame, GgMark mark)
{
  gboolean follows = mark == GG_MARK_DOWNLOAD_BEGUN ||
                     (mark == GG_MARK_KERNELS_BEGUN && frame->is_uploaded && !frame->has_idled);
  return frame->is_on_one_queue && follows ? mark - 1 : mark;
}

/* gg_pin_find(), which also tells the owner when the memory is not pinned. */
GgPin *gg_frame_context_find_pin (GgFrameContext *context, gconstpointer data, gsize size);

/* Copies device memory to the application's, and waits for it. */
gboolean gg_frame_context_download (GgFrameContext *context, const guint8 *from, const GgRows *rows,
                                    GError **error);
