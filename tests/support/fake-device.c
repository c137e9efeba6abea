/* Order is tracked with vector clocks: for each queue, how many of its operations come before. */
#include "support/fake-device.h"

#include "backend/cpu/runner.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"
#include "memory/pages.h"
#include "passes.h"

#include <string.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define MAX_QUEUES 8
#define LOCK GG_HOLD (&fake.lock)

typedef struct {
  guint64 counts[MAX_QUEUES];
} Clock;

typedef struct {
  const guint8 *start;
  gsize size;
  gboolean is_write;
} Range;

typedef struct {
  GgDevice base;
  guint n_queues;
  Clock done;
} Device;

struct GgQueue {
  GgDevice *device;
  guint index;
  Clock clock;
};

struct GgEvent {
  Clock clock;
  gint64 recorded_ns;
};

typedef struct {
  Device *device;
  guint queue;
  Clock clock;
  gboolean is_job;
  GgJob job;
  FakeKernel kernel;
  Range ranges[16]; /* for a copy, the source and then the destination */
} Operation;

static struct {
  GMutex lock;
  GCond unstalled;
  GRand *random;
  GList *pending, *pinned;
  guint calls_until_failure, n_memory_calls;
  int n_resources;
  gboolean has_failed, is_lost, is_stalled, is_abandoned;
  FakeMachine machine;
} fake;

static void
hazard (const char *what)
{
  g_printerr ("Hazard: %s\n", what);
  _exit (1);
}

void
fake_reset (guint32 seed)
{
  LOCK;
  g_clear_pointer (&fake.random, g_rand_free);
  fake.random = g_rand_new_with_seed (seed);
  fake.calls_until_failure = fake.n_memory_calls = 0;
  fake.has_failed = fake.is_lost = fake.is_stalled = fake.is_abandoned = FALSE;
  fake.machine = (FakeMachine){.n_devices = 4, .upload = GG_UPLOAD_DMA};
}

FakeMachine *
fake_get_machine (void)
{
  return &fake.machine;
}

static gboolean
call (GError **error)
{
  if (fake.is_lost || fake.is_abandoned)
    return gg_fail (error, GG_ERROR_GPU_LOST, "The fake GPU faulted: restart the process");
  if (fake.calls_until_failure == 0 || --fake.calls_until_failure > 0)
    return TRUE;
  fake.has_failed = TRUE;
  return gg_fail (error, GG_ERROR_GPU, "An injected failure");
}

static gboolean
overlap (const Range *a, const Range *b)
{
  return a->start < b->start + b->size && b->start < a->start + a->size;
}

/* `queue` is NULL for the host, which is ordered after nothing that is still pending. */
static void
check_access (const Range *range, const GgDevice *device, const GgQueue *queue, const char *what)
{
  for (GList *at = fake.pending; at != NULL && range->start != NULL; at = at->next) {
    const Operation *other = at->data;
    if (queue != NULL && &other->device->base == device &&
        queue->clock.counts[other->queue] >= other->clock.counts[other->queue])
      continue;
    for (const Range *r = other->ranges; r < other->ranges + G_N_ELEMENTS (other->ranges); r++)
      if (r->start != NULL && (r->is_write || range->is_write) && overlap (r, range))
        hazard (what);
  }
}

void
fake_note_host_access (gconstpointer memory, gsize size, gboolean is_write)
{
  LOCK;
  check_access (&(Range){memory, size, is_write}, NULL, NULL, "the host touched memory in flight");
}

static GList *
find_pinned (const guint8 *start, gsize size)
{
  for (GList *at = fake.pinned; at != NULL; at = at->next) {
    const Range *range = at->data;
    if (start >= range->start && start + size <= range->start + range->size)
      return at;
  }
  return NULL;
}

static gboolean
take_memory (GError **error)
{
  if (!call (error))
    return FALSE;
  fake.n_memory_calls++;
  fake.n_resources++;
  return TRUE;
}

static void
give_memory (const Range *range)
{
  check_access (range, NULL, NULL, "memory in flight was freed or unregistered");
  fake.n_memory_calls++;
  fake.n_resources--;
}

static gboolean
fake_pin (GgDevice *device, gpointer memory, gsize size, GError **error)
{
  LOCK;
  for (GList *at = fake.pinned; at != NULL; at = at->next)
    if (overlap (at->data, &(Range){memory, size, TRUE}))
      return gg_fail (error, GG_ERROR_GPU, "A part of it is already registered");
  if (!take_memory (error))
    return FALSE;
  fake.pinned =
      g_list_prepend (fake.pinned, g_memdup2 (&(Range){memory, size, TRUE}, sizeof (Range)));
  return TRUE;
}

static gsize
forget_pinned (gpointer memory)
{
  LOCK;
  GList *link = find_pinned (memory, 1);
  if (link == NULL)
    hazard ("memory was unregistered twice");

  g_autofree Range *range = link->data;
  give_memory (range);
  fake.pinned = g_list_delete_link (fake.pinned, link);
  return range->size;
}

static void
fake_unpin (GgDevice *device, gpointer memory)
{
  forget_pinned (memory);
}

static gboolean
fake_is_pinned (GgDevice *device, gconstpointer memory)
{
  LOCK;
  return find_pinned (memory, 1) != NULL;
}

static gconstpointer
fake_map (GgDevice *device, gconstpointer memory)
{
  return fake_is_pinned (device, memory) ? memory : NULL;
}

static gpointer
fake_alloc_pinned (GgDevice *device, gsize size, GError **error)
{
  gpointer memory = gg_pages_new (size, NULL);

  if (fake_pin (device, memory, size, error))
    return memory;
  gg_pages_free (memory, size);
  return NULL;
}

static void
fake_free_pinned (GgDevice *device, gpointer memory)
{
  gg_pages_free (memory, forget_pinned (memory));
}

static gpointer
fake_alloc (GgDevice *device, gsize size, GError **error)
{
  LOCK;
  return take_memory (error) ? memset (g_malloc (size), 0xCD, size) : NULL;
}

static void
fake_free (GgDevice *device, gpointer memory, gsize size)
{
  LOCK;
  give_memory (&(Range){memory, size, TRUE});
  g_free (memory);
}

static gboolean
fake_fill (GgDevice *device, gpointer to, gconstpointer from, gsize size, GError **error)
{
  LOCK;
  check_access (&(Range){to, size, TRUE}, NULL, NULL, "memory in flight was filled");
  memcpy (to, from, size);
  return call (error);
}

static gpointer
new_handle (gsize size, GError **error)
{
  LOCK;
  return take_memory (error) ? g_malloc0 (size) : NULL;
}

static void
free_handle (gpointer handle)
{
  LOCK;
  fake.n_resources--;
  g_free (handle);
}

static GgQueue *
fake_queue_new (GgDevice *device, GError **error)
{
  GgQueue *queue = new_handle (sizeof (GgQueue), error);

  if (queue != NULL && (queue->index = ((Device *) device)->n_queues++) >= MAX_QUEUES)
    hazard ("the test made too many queues");
  if (queue != NULL)
    queue->device = device;
  return queue;
}

static void
fake_queue_free (GgDevice *device, GgQueue *queue)
{
  free_handle (queue);
}

static GgEvent *
fake_event_new (GgDevice *device, GgEventFlags flags, GError **error)
{
  return new_handle (sizeof (GgEvent), error);
}

static void
fake_event_free (GgDevice *device, GgEvent *event)
{
  free_handle (event);
}

static gboolean
enqueue (GgDevice *device, GgQueue *queue, Operation operation, GError **error)
{
  if (!call (error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (operation.ranges); i++)
    check_access (&operation.ranges[i], device, queue,
                  "two queues use memory without a wait between them");
  queue->clock.counts[queue->index]++;
  operation.device = (Device *) device;
  operation.queue = queue->index;
  operation.clock = queue->clock;
  fake.pending = g_list_append (fake.pending, g_memdup2 (&operation, sizeof operation));
  return TRUE;
}

static gboolean
fake_copy (GgDevice *device, GgQueue *queue, gpointer to, gconstpointer from, gsize size,
           GgDirection direction, GError **error)
{
  g_usleep (fake.machine.copy_us);
  LOCK;
  if (find_pinned (direction == GG_COPY_UP ? from : to, size) == NULL)
    hazard ("a copy used memory that is not pinned");
  return enqueue (device, queue, (Operation){.ranges = {{from, size, FALSE}, {to, size, TRUE}}},
                  error);
}

static gboolean
fake_copy_rows (GgDevice *device, GgQueue *queue, gpointer to, gsize stride, gconstpointer from,
                gsize row_bytes, gsize n_rows, GError **error)
{
  for (gsize row = 0; row < n_rows; row++)
    if (!fake_copy (device, queue, (guint8 *) to + row * stride,
                    (const guint8 *) from + row * row_bytes, row_bytes, GG_COPY_DOWN, error))
      return FALSE;
  return TRUE;
}

gboolean
fake_launch (gpointer cuda_stream, const FakeKernel *kernel, GError **error)
{
  LOCK;
  GgQueue *queue = cuda_stream;
  return enqueue (queue->device, queue,
                  (Operation){.kernel = *kernel,
                              .ranges = {{kernel->input, kernel->input_bytes, FALSE},
                                         {kernel->output, kernel->output_bytes, TRUE},
                                         {kernel->extra, kernel->extra_bytes, TRUE}}},
                  error);
}

static void
zero (const FakeKernel *kernel)
{
  memset (kernel->output, 0, kernel->output_bytes);
}

static gboolean
fake_clear (GgDevice *device, GgQueue *queue, gpointer memory, gsize size, GError **error)
{
  return fake_launch (queue, &(FakeKernel){zero, .output = memory, .output_bytes = size}, error);
}

static gboolean
fake_call (GgDevice *device, GgQueue *queue, GgDeviceCall func, gpointer data, GError **error)
{
  return func (queue, data, error);
}

static gboolean
fake_run (GgDevice *device, GgQueue *queue, const GgJob *job, GError **error)
{
  if (fake_is_pinned (device, job->input.data))
    g_usleep (fake.machine.mapped_us);
  LOCK;
  /* A band must not need the rows that are still arriving. */
  gsize n_rows = (gsize) job->develop.y + GG_BAND_MARGIN +
                 (gsize) job->band.end * (gsize) job->geometry.binning;
  gsize n_read = gg_job_is_partial (job) ? n_rows * job->input.row_bits / 8 : job->input.size;
  /* A first byte stands for all of a block that is only used whole. */
  return enqueue (device, queue,
                  (Operation){.is_job = TRUE,
                              .job = *job,
                              .ranges = {{job->input.data, n_read, FALSE},
                                         {job->write.data, job->write.size, TRUE},
                                         {(guint8 *) job->statistics, sizeof (GgStatistics), TRUE},
                                         {(guint8 *) job->partial_totals, 1, TRUE},
                                         {job->scratch, 1, TRUE},
                                         {job->overlap.joined, 1, TRUE},
                                         {(guint8 *) job->average.history, 1, TRUE},
                                         {(guint8 *) job->average.sums, 1, TRUE},
                                         {(guint8 *) job->average.means, 1, TRUE},
                                         {(guint8 *) job->denoised, 1, TRUE},
                                         {(const guint8 *) job->correction.maps, 1, FALSE},
                                         {(const guint8 *) job->geometry.table, 1, FALSE},
                                         {(const guint8 *) job->write.lut.entries, 1, FALSE}}},
                  error);
}

/* It asks where a GPU would, so that the engine's order of that memory is checked. */
static gsize
fake_measure_scratch (GgDevice *device, const GgJob *job)
{
  return job->geometry.is_active ? 256 : 0;
}

static gpointer captured_queue; /* atomic */

static gboolean
fake_record (GgDevice *device, GgQueue *queue, GgEvent *event, GError **error)
{
  LOCK;
  if (g_atomic_pointer_get (&captured_queue) == queue)
    g_error ("Hazard: an event has become part of the application's graph");
  *event = (GgEvent){queue->clock, gg_now_ns ()};
  return call (error);
}

static gboolean
fake_queue_wait (GgDevice *device, GgQueue *queue, GgEvent *event, GError **error)
{
  LOCK;
  for (int i = 0; i < MAX_QUEUES; i++)
    queue->clock.counts[i] = MAX (queue->clock.counts[i], event->clock.counts[i]);
  return call (error);
}

static gboolean
has_reached (const Device *device, const Clock *clock, int but_for_one_on)
{
  for (int i = 0; i < MAX_QUEUES; i++)
    if (device->done.counts[i] + (i == but_for_one_on) < clock->counts[i])
      return FALSE;
  return TRUE;
}

/* Runs what `goal` needs, and now and then something that it does not. */
static void
advance (Device *device, Clock goal)
{
  while (!fake.is_lost && !has_reached (device, &goal, -1)) {
    GList *link =
        g_list_nth (fake.pending, (guint) g_rand_int_range (fake.random, 0,
                                                            (gint32) g_list_length (fake.pending)));
    Operation *operation = link->data;
    guint queue = operation->queue;

    if (operation->device != device || !has_reached (device, &operation->clock, (int) queue) ||
        (operation->clock.counts[queue] > goal.counts[queue] &&
         (operation->kernel.hangs || g_rand_int_range (fake.random, 0, 16) != 0)))
      continue;
    if (operation->kernel.hangs) {
      g_cond_wait (&fake.unstalled, &fake.lock);
      continue;
    }
    if (operation->is_job)
      gg_cpu_run_job (&operation->job);
    else if (operation->kernel.func != NULL)
      operation->kernel.func (&operation->kernel);
    else
      memcpy ((gpointer) operation->ranges[1].start, operation->ranges[0].start,
              operation->ranges[0].size);
    device->done.counts[queue]++;
    fake.pending = g_list_delete_link (fake.pending, link);
    g_free (operation);
  }
}

static gboolean
fake_host_wait (GgDevice *device, GgEvent *event, GError **error)
{
  /* Lets the other threads get ahead, as they do of a real GPU. */
  g_usleep (100);
  LOCK;
  while (fake.is_stalled && !fake.is_lost)
    g_cond_wait (&fake.unstalled, &fake.lock);
  advance ((Device *) device, event->clock);
  return call (error);
}

static gboolean
fake_drain (GgDevice *device, GgQueue *queue, GError **error)
{
  LOCK;
  advance ((Device *) device, queue->clock);
  return call (error);
}

static gboolean
fake_has_passed (GgDevice *device, GgEvent *event)
{
  LOCK;
  return has_reached ((Device *) device, &event->clock, -1);
}

static gint64
fake_elapsed_ns (GgDevice *device, GgEvent *from, GgEvent *to)
{
  LOCK;
  if (!fake.is_lost && !has_reached ((Device *) device, &to->clock, -1))
    hazard ("a time was read before its event had passed");
  return fake.is_lost ? -1 : to->recorded_ns - from->recorded_ns;
}

static void
fake_abandon (GgDevice *device, const char *why)
{
  LOCK;
  fake.is_abandoned = TRUE;
}

static void
fake_close (GgDevice *device)
{
  LOCK;
  fake.n_resources--;
}

static gboolean
fake_is_capturing (GgDevice *device, GgQueue *queue)
{
  return g_atomic_pointer_get (&captured_queue) == queue;
}

void
fake_capture (gpointer cuda_stream)
{
  g_atomic_pointer_set (&captured_queue, cuda_stream);
}

static const GgDeviceOps fake_ops = {
    fake_pin,          fake_unpin,       fake_is_pinned,    fake_map,
    fake_alloc_pinned, fake_free_pinned, fake_alloc,        fake_free,
    fake_fill,         fake_queue_new,   fake_queue_free,   fake_event_new,
    fake_event_free,   fake_copy,        fake_copy_rows,    fake_clear,
    fake_call,         fake_run,         fake_record,       fake_queue_wait,
    fake_host_wait,    fake_drain,       fake_has_passed,   fake_elapsed_ns,
    fake_abandon,      fake_close,       fake_is_capturing, fake_measure_scratch};

GgDevice *
fake_open (int index, GError **error)
{
  LOCK;
  if (!take_memory (error))
    return NULL;
  Device *device = g_atomic_rc_box_new0 (Device);
  device->base = (GgDevice){&fake_ops,
                            GG_BACKEND_CUDA,
                            GG_MEMORY_REGISTERED,
                            g_strdup_printf ("fake %d", index),
                            MAX (index, 0),
                            fake.machine.n_devices,
                            fake.machine.upload,
                            g_strdup (fake.machine.near_cpus[MAX (index, 0) % 2]),
                            GG_PRIORITY_NORMAL};
  return &device->base;
}

GgDevice *
fake_open_unregistrable (int index, GError **error)
{
  GgDevice *device = fake_open (index, error);
  if (device != NULL)
    device->memory = GG_MEMORY_ALLOCATED;
  return device;
}

void
fake_fail_call (guint n)
{
  LOCK;
  fake.calls_until_failure = n;
  fake.has_failed = FALSE;
}

gboolean
fake_has_failed (void)
{
  LOCK;
  return fake.has_failed;
}

void
fake_lose_gpu (void)
{
  LOCK;
  fake.is_lost = TRUE;
  g_clear_list (&fake.pending, g_free);
  g_cond_broadcast (&fake.unstalled);
}

void
fake_set_stalled (gboolean stalled)
{
  LOCK;
  fake.is_stalled = stalled;
  g_cond_broadcast (&fake.unstalled);
}

guint
fake_count_pending (void)
{
  LOCK;
  return g_list_length (fake.pending);
}

int
fake_count_live_resources (void)
{
  LOCK;
  return fake.n_resources;
}

guint
fake_count_memory_calls (void)
{
  LOCK;
  return fake.n_memory_calls;
}
