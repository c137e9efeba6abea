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

typedef gboolean (*GgDeviceCall) (gpointer cuda_stream, gpointer data, GError **error);

typedef struct {
  gboolean (*pin) (GgDevice *device, gpointer memory, gsize size, GError **error);
  void (*unpin) (GgDevice *device, gpointer memory);
  /* Whether anyone in the process has pinned the byte at `memory`. */
  gboolean (*is_pinned) (GgDevice *device, gconstpointer memory);
  /* The address at which kernels can read pinned memory, or NULL. */
  gconstpointer (*map) (GgDevice *device, gconstpointer memory);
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
  /* Down, from rows that follow each other to rows that are `stride` apart. */
  gboolean (*copy_rows) (GgDevice *device, GgQueue *queue, gpointer to, gsize stride,
                         gconstpointer from, gsize row_bytes, gsize n_rows, GError **error);
  gboolean (*clear) (GgDevice *device, GgQueue *queue, gpointer memory, gsize size, GError **error);
  /* Calls the application's code now, with the device current. `queue` may be NULL. */
  gboolean (*call) (GgDevice *device, GgQueue *queue, GgDeviceCall func, gpointer data,
                    GError **error);
  gboolean (*run) (GgDevice *device, GgQueue *queue, const GgJob *job, GError **error);
  gboolean (*record) (GgDevice *device, GgQueue *queue, GgEvent *event, GError **error);

  /* The waits. An event that was never recorded counts as passed. */
  gboolean (*queue_wait) (GgDevice *device, GgQueue *queue, GgEvent *event, GError **error);
  gboolean (*host_wait) (GgDevice *device, GgEvent *event, GError **error);
  gboolean (*drain) (GgDevice *device, GgQueue *queue, GError **error);

  /* Does not wait. TRUE also after a failure, which a wait will report. */
  gboolean (*has_passed) (GgDevice *device, GgEvent *event);

  /* Between two timed events that have passed, or -1. */
  gint64 (*elapsed_ns) (GgDevice *device, GgEvent *from, GgEvent *to);

  /* After work has hung: all later calls, on any device of this backend, fail with `why`, or
   * do nothing. */
  void (*abandon) (GgDevice *device, const char *why);
  void (*close) (GgDevice *device);

  /* Whether work on one of the application's queues would now join a graph instead of running.
   * NULL for a backend without graphs. */
  gboolean (*is_capturing) (GgDevice *device, GgQueue *queue);

  /* The bytes of `scratch` that a plan's largest job, or that of any shorter frame, may need. */
  gsize (*measure_scratch) (GgDevice *device, const GgJob *job);
} GgDeviceOps;

/* Backends extend this struct, and allocate it with g_atomic_rc_box. */
struct GgDevice {
  const GgDeviceOps *ops;
  GgBackend backend;
  GgMemory memory;
  char *description;
  int index;           /* -1 for the host */
  guint n_devices;     /* that this backend has */
  GgUpload upload;     /* what suits it, or GG_UPLOAD_AUTO if only a measurement can tell */
  char *near_cpus;     /* as the kernel lists them, such as "0-15,32-47"; NULL if unknown */
  GgPriority priority; /* of the queues that are made from now on */
};

/* Opens GPU `index`, or the default device if it is negative. */
typedef GgDevice *(*GgDeviceOpener) (int index, GError **error);

GgDeviceOpener gg_backend_get_opener (GgBackend backend);
GgDevice *gg_cuda_open (int index, GError **error);
GgDevice *gg_cpu_open (int index, GError **error);

/* Ranges of the calling thread's work, for Nsight. They cost next to nothing without it. */
void gg_trace_begin (const char *name);
void gg_trace_end (void);

GgDevice *gg_device_ref (GgDevice *device);
void gg_device_unref (GgDevice *device);

/* Whether the device works in host memory, so that nothing is uploaded or downloaded. */
static inline gboolean
gg_device_is_host (const GgDevice *device)
{
  return device->memory == GG_MEMORY_PAGEABLE;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgDevice, gg_device_unref)
