/* One table of functions for everything that a stream asks of a device. It follows CUDA's model:
 * work is put on queues, runs later in each queue's order, and is ordered across queues only by
 * events. Any thread may call any function. */
#pragma once

#include "job.h"

#include <gpugrab/stream.h>

typedef struct GgDevice GgDevice;
typedef struct GgQueue GgQueue;
typedef struct GgEvent GgEvent;

typedef enum {
  GG_EVENT_TIMED = 1 << 0,
  GG_EVENT_SLEEPS = 1 << 1, /* a thread that waits for it uses no CPU */
} GgEventFlags;

typedef enum {
  GG_COPY_UP,   /* from pinned host memory */
  GG_COPY_DOWN, /* to pinned host memory */
} GgDirection;

typedef struct {
  gboolean (*pin) (GgDevice *device, gpointer memory, gsize size, GError **error);
  void (*unpin) (GgDevice *device, gpointer memory);
  gpointer (*alloc_pinned) (GgDevice *device, gsize size, GError **error);
  void (*free_pinned) (GgDevice *device, gpointer memory);
  gpointer (*alloc) (GgDevice *device, gsize size, GError **error);
  void (*free) (GgDevice *device, gpointer memory, gsize size);
  /* Copies plain host memory to the device and waits for it. For set-up only. */
  gboolean (*fill) (GgDevice *device, gpointer to, gconstpointer from, gsize size, GError **error);

  GgQueue *(*queue_new) (GgDevice *device, GError **error);
  void (*queue_free) (GgDevice *device, GgQueue *queue);
  GgEvent *(*event_new) (GgDevice *device, GgEventFlags flags, GError **error);
  void (*event_free) (GgDevice *device, GgEvent *event);

  gboolean (*copy) (GgDevice *device, GgQueue *queue, gpointer to, gconstpointer from, gsize size,
                    GgDirection direction, GError **error);
  gboolean (*run) (GgDevice *device, GgQueue *queue, const GgJob *job, GError **error);
  gboolean (*record) (GgDevice *device, GgQueue *queue, GgEvent *event, GError **error);

  /* The waits. An event that was never recorded counts as passed. */
  gboolean (*queue_wait) (GgDevice *device, GgQueue *queue, GgEvent *event, GError **error);
  gboolean (*host_wait) (GgDevice *device, GgEvent *event, GError **error);
  gboolean (*drain) (GgDevice *device, GgQueue *queue, GError **error);

  /* Between two timed events that have passed, or -1. */
  gint64 (*elapsed_ns) (GgDevice *device, GgEvent *from, GgEvent *to);

  void (*close) (GgDevice *device);
} GgDeviceOps;

/* Backends extend this struct, and allocate it with g_atomic_rc_box. */
struct GgDevice {
  const GgDeviceOps *ops;
  GgBackend backend;
  GgMemory memory;
  char *description;
};

/* Opens GPU `index`, or the default device if it is negative. */
typedef GgDevice *(*GgDeviceOpener) (int index, GError **error);

GgDeviceOpener gg_backend_get_opener (GgBackend backend);
GgDevice *gg_cuda_open (int index, GError **error);
GgDevice *gg_cpu_open (int index, GError **error);

GgDevice *gg_device_ref (GgDevice *device);
void gg_device_unref (GgDevice *device);

/* Whether the device works in host memory, so that nothing is uploaded or downloaded. */
static inline gboolean
gg_device_is_host (const GgDevice *device)
{
  return device->memory == GG_MEMORY_PAGEABLE;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgDevice, gg_device_unref)
