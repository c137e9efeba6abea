#include "support/jobs.h"

#include "backend/block.h"
#include "memory/pages.h"

#define GUARD ((gsize) 256)
#define POISON 0xA5

/* Guards catch stray writes. Stray reads are left to the sanitizers, for which the allocation of
 * what is only read ends with its last word. */
typedef struct {
  GgDevice *device;
  guint8 *start;
  gsize size, guard;
} Guarded;

static Guarded
guard (GgDevice *device, gconstpointer contents, gsize size)
{
  Guarded memory = {device, NULL, size, contents != NULL ? 0 : GUARD};
  gsize total = gg_round_up (size, 4) + 2 * memory.guard;
  g_autofree guint8 *image = memset (g_malloc (total), POISON, total);

  if (contents != NULL)
    memcpy (image, contents, size);
  memory.start = gg_device_is_host (device) ? g_malloc (total)
                                            : device->ops->alloc (device, total, &test_error);
  OK (memory.start != NULL && device->ops->fill (device, memory.start, image, total, &test_error));
  return memory;
}

/* Checks the guards, frees the memory, and returns what it held. */
static gpointer
unguard (Guarded *memory, GgQueue *queue)
{
  GgDevice *device = memory->device;
  gsize total = memory->size + 2 * memory->guard;
  g_autofree guint8 *image = gg_device_is_host (device) ? memory->start : g_malloc (total);

  if (!gg_device_is_host (device)) {
    OK (device->ops->copy (device, queue, image, memory->start, total, GG_COPY_DOWN, &test_error));
    OK (device->ops->drain (device, queue, &test_error));
    device->ops->free (device, memory->start, total);
  }
  for (gsize i = 0; i < memory->guard; i++)
    REQUIRE (image[i] == POISON && image[total - 1 - i] == POISON, "A guard byte was overwritten");
  return g_memdup2 (image + memory->guard, memory->size);
}

static void
execute (GgDevice *device, const GgLayout *layout, GBytes *payload, Result *result)
{
  GgQueue *queue = device->ops->queue_new (device, NULL);
  Guarded input = guard (device, g_bytes_get_data (payload, NULL), g_bytes_get_size (payload));
  Guarded output = guard (device, NULL, result->plan->job.write.size);
  Guarded statistics = guard (device, NULL, sizeof (GgStatistics)), auxiliaries[GG_N_AUXILIARIES];
  gpointer places[GG_N_AUXILIARIES] = {NULL};

  for (int i = 0; i < GG_N_AUXILIARIES; i++)
    if (result->plan->auxiliaries[i].size > 0) {
      auxiliaries[i] =
          guard (device, result->plan->auxiliaries[i].contents, result->plan->auxiliaries[i].size);
      places[i] = auxiliaries[i].start + auxiliaries[i].guard;
    }
  GgJobMemory memory = {input.start, output.start + GUARD,
                        (GgStatistics *) (statistics.start + GUARD), places, .history = NULL};
  OK (gg_plan_make_job (result->plan, layout, input.size, &memory, &result->job, &test_error));
  OK (device->ops->run (device, queue, &result->job, &test_error));

  result->output.data = unguard (&output, queue);
  g_autofree GgStatistics *copy = unguard (&statistics, queue);
  result->statistics = *copy;
  g_free (unguard (&input, queue));
  for (int i = 0; i < GG_N_AUXILIARIES; i++)
    if (places[i] != NULL)
      g_free (unguard (&auxiliaries[i], queue));
  device->ops->queue_free (device, queue);
}

/* A host device is kept for the next job, as its memory is slow to make under a sanitizer. */
static GgDevice *
find_device (GgDeviceOpener open_device)
{
  static GHashTable *kept;

  if (kept == NULL)
    kept = g_hash_table_new (NULL, NULL);
  GgDevice *device = g_hash_table_lookup (kept, (gpointer) open_device);

  if (device != NULL)
    return gg_device_ref (device);
  OK (device = open_device (-1, &test_error));
  if (gg_device_is_host (device))
    g_hash_table_insert (kept, (gpointer) open_device, gg_device_ref (device));
  return device;
}

Result
run_job (GgDeviceOpener open_device, const char *text, const char *format, guint width,
         guint height, gsize stride, GBytes *payload)
{
  g_autoptr (GgDevice) device = find_device (open_device);
  g_autoptr (GgPipeline) pipeline = gg_pipeline_parse (text, &test_error);
  GgFormat code = gg_format_parse (format, &test_error);
  Result result = {0};
  GgLayout layout;

  OK (pipeline != NULL && code != 0);
  OK (gg_layout_init (&layout, code, gg_format_find (code), width, height, &test_error));
  OK (stride == 0 || gg_layout_set_stride (&layout, stride, &test_error));
  OK (result.plan = gg_plan_new (pipeline, &layout, g_bytes_get_size (payload), &test_error));
  gg_plan_reserve_scratch (result.plan, device->ops->measure_scratch (device, &result.plan->job));
  execute (device, &layout, payload, &result);

  const GgWrite *write = &result.job.write;
  result.output.type = write->store == GG_STORE_NV12 ? GG_SAMPLE_U8 : (GgSampleType) write->store;
  result.output.width = (guint) (write->size / gg_sample_type_get_bytes (result.output.type));
  result.output.height = result.output.n_channels = 1;
  return result;
}

void
clear_result (Result *result)
{
  g_clear_pointer (&result->plan, gg_plan_free);
  g_clear_pointer (&result->output.data, g_free);
}
