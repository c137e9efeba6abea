/* The CPU as a device: work is done as it is queued, so there is never anything to wait for. */
#include "backend/cpu/device.h"

#include "backend/cpu/runner.h"
#include "base/clock.h"
#include "memory/pages.h"

#include <string.h>

/* The table sets the parameters, and most mean nothing here. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* With more, most pipelines only wait for memory. */
#define MAX_THREADS 16

typedef struct {
  GgDevice base;
  GgCpuRunner runner;
} Device;

static gpointer
cpu_alloc (GgDevice *device, gsize size, GError **error)
{
  return gg_pages_new (size, error);
}

static void
cpu_free (GgDevice *device, gpointer memory, gsize size)
{
  gg_pages_free (memory, size);
}

static gboolean
cpu_fill (GgDevice *device, gpointer to, gconstpointer from, gsize size, GError **error)
{
  memcpy (to, from, size);
  return TRUE;
}

static GgQueue *
cpu_queue_new (GgDevice *device, GError **error)
{
  return (GgQueue *) device;
}

static void
cpu_queue_free (GgDevice *device, GgQueue *queue)
{
}

/* An event is the time at which it was recorded. */
static GgEvent *
cpu_event_new (GgDevice *device, GgEventFlags flags, GError **error)
{
  return (GgEvent *) g_new0 (gint64, 1);
}

static void
cpu_event_free (GgDevice *device, GgEvent *event)
{
  g_free (event);
}

static gboolean
cpu_clear (GgDevice *device, GgQueue *queue, gpointer memory, gsize size, GError **error)
{
  memset (memory, 0, size);
  return TRUE;
}

static gboolean
cpu_call (GgDevice *device, GgQueue *queue, GgDeviceCall func, gpointer data, GError **error)
{
  return func (NULL, data, error);
}

static gboolean
cpu_run (GgDevice *device, GgQueue *queue, const GgJob *job, GError **error)
{
  gg_cpu_runner_run (&((Device *) device)->runner, job);
  return TRUE;
}

static gsize
cpu_measure_scratch (GgDevice *device, const GgJob *job)
{
  return 0;
}

static gboolean
cpu_record (GgDevice *device, GgQueue *queue, GgEvent *event, GError **error)
{
  *(gint64 *) event = gg_now_ns ();
  return TRUE;
}

static gboolean
cpu_queue_wait (GgDevice *device, GgQueue *queue, GgEvent *event, GError **error)
{
  return TRUE;
}

static gboolean
cpu_host_wait (GgDevice *device, GgEvent *event, GError **error)
{
  return TRUE;
}

static gboolean
cpu_drain (GgDevice *device, GgQueue *queue, GError **error)
{
  return TRUE;
}

static gboolean
cpu_has_passed (GgDevice *device, GgEvent *event)
{
  return TRUE;
}

static gint64
cpu_elapsed_ns (GgDevice *device, GgEvent *from, GgEvent *to)
{
  return *(gint64 *) to - *(gint64 *) from;
}

static void
cpu_close (GgDevice *device)
{
  gg_cpu_runner_clear (&((Device *) device)->runner);
}

/* A host device is never asked to pin, map, copy or abandon. */
static const GgDeviceOps cpu_ops = {
    .alloc = cpu_alloc,
    .free = cpu_free,
    .fill = cpu_fill,
    .queue_new = cpu_queue_new,
    .queue_free = cpu_queue_free,
    .event_new = cpu_event_new,
    .event_free = cpu_event_free,
    .clear = cpu_clear,
    .call = cpu_call,
    .run = cpu_run,
    .record = cpu_record,
    .queue_wait = cpu_queue_wait,
    .host_wait = cpu_host_wait,
    .drain = cpu_drain,
    .has_passed = cpu_has_passed,
    .elapsed_ns = cpu_elapsed_ns,
    .close = cpu_close,
    .measure_scratch = cpu_measure_scratch,
};

GgDevice *
gg_cpu_open_variant (const GgCpuVariant *variant, guint n_threads)
{
  Device *device = g_atomic_rc_box_new (Device);

  device->base = (GgDevice){
      &cpu_ops,         GG_BACKEND_CPU, GG_MEMORY_PAGEABLE, g_strdup ("chosen by request"), -1, 1,
      GG_UPLOAD_MAPPED, NULL,           GG_PRIORITY_NORMAL};
  gg_cpu_runner_init (&device->runner, variant, n_threads);
  return &device->base;
}

GgDevice *
gg_cpu_open (int index, GError **error)
{
  return gg_cpu_open_variant (gg_cpu_choose_variant (),
                              MIN (gg_count_allowed_cpus (), MAX_THREADS));
}
