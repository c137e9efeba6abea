/* What only a real GPU shows. */
#include "support/streams.h"

#include "backend/block.h"
#include "stream/stream.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>

static gpointer
get_current_context (void)
{
  int (*get_current) (gpointer *) = NULL;
  gpointer context = NULL;

  *(gpointer *) &get_current = dlsym (dlopen ("libcuda.so.1", RTLD_NOW), "cuCtxGetCurrent");
  get_current (&context);
  return context;
}

START_TEST (leaves_the_callers_thread_as_it_was)
{
  g_auto (Line) line = new_line ("");
  ck_assert_ptr_null (get_current_context ());
  /* Frames this small may be faster mapped, and then have no upload to time. */
  gg_stream_set_upload (line.stream, GG_UPLOAD_DMA);
  start_line (&line);
  submit_frame (&line);
  g_autoptr (GgFrame) frame = expect_frame (&line, 1);
  ck_assert_int_gt (gg_frame_get_duration_ns (frame, GG_DURATION_UPLOAD), 0);
  ck_assert_ptr_null (get_current_context ());
}
END_TEST

static enum cudaMemoryType
get_memory_type (gconstpointer memory)
{
  struct cudaPointerAttributes attributes = {0};
  cudaPointerGetAttributes (&attributes, memory);
  return attributes.type;
}

static GgDevice *
open_unregistrable (int index, GError **error)
{
  GgDevice *device = gg_cuda_open (index, error);
  device->memory = GG_MEMORY_ALLOCATED;
  return device;
}

START_TEST (buffers_are_page_locked_and_images_on_the_device)
{
  for (int is_allocated = 0; is_allocated < 2; is_allocated++) {
    g_auto (Line) line = new_line ("");
    gg_stream_set_device_opener (line.stream, is_allocated ? open_unregistrable : gg_cuda_open);
    start_line (&line);
    GgFeedBuffer *buffer = gg_feed_take_buffer (line.feed, 0, NULL);
    ck_assert_int_eq (get_memory_type (gg_feed_buffer_get_data (buffer)), cudaMemoryTypeHost);
    gg_feed_discard (line.feed, buffer);

    submit_frame (&line);
    g_autoptr (GgFrame) frame = expect_frame (&line, 1);
    ck_assert_int_eq (get_memory_type (gg_image_get_device_data (gg_frame_get_image (frame, NULL))),
                      cudaMemoryTypeDevice);
    ck_assert_int_eq (get_memory_type (host_pixels (frame)), cudaMemoryTypeHost);
  }
}
END_TEST

START_TEST (names_a_bad_index_and_a_full_gpu)
{
  g_autoptr (GgFeed) feed = gg_feed_new (gg_format_parse ("Mono8", NULL), 64, 64, NULL);
  g_autoptr (GgStream) stream = new_stream (gg_feed_get_source (feed), "resize=30000x30000");

  gg_stream_set_backend (stream, GG_BACKEND_AUTO);
  gg_stream_set_gpu (stream, 99);
  FAILS (gg_stream_start (stream, &test_error), GG_ERROR_INVALID, "There is no GPU 99");
  gg_stream_set_gpu (stream, 0);
  gg_stream_set_host_copy (stream, FALSE);
  gg_stream_set_slot_count (stream, 2000);
  FAILS (gg_stream_start (stream, &test_error), GG_ERROR_NO_MEMORY, "fewer buffers or slots");
  gg_stream_set_slot_count (stream, 1);
  OK (gg_stream_start (stream, &test_error));
}
END_TEST

START_TEST (a_gpu_that_others_have_filled_fails_the_start_alone)
{
  g_auto (Line) running = new_line (""), late = new_line ("resize=4000x4000");
  g_autoptr (GPtrArray) hoard = g_ptr_array_new ();
  gpointer memory = NULL;

  start_line (&running);
  for (gsize size = (gsize) 1 << 36; size >= 1 << 20; size /= 2)
    while (cudaMalloc (&memory, size) == cudaSuccess)
      g_ptr_array_add (hoard, memory);
  cudaGetLastError ();

  FAILS (gg_stream_start (late.stream, &test_error), GG_ERROR_NO_MEMORY, "free memory on the GPU");
  FAILS (set_pipeline (running.stream, "large", "resize=4000x4000"), GG_ERROR_NO_MEMORY,
         "free memory on the GPU");
  submit_frame (&running);
  gg_frame_unref (expect_frame (&running, 1));

  for (guint i = 0; i < hoard->len; i++)
    cudaFree (hoard->pdata[i]);
  start_line (&late);
  submit_frame (&late);
  gg_frame_unref (next_frame (late.stream));
}
END_TEST

/* The last test, as it leaves the process without a GPU. */
START_TEST (fault_ends_every_stream)
{
  g_auto (Line) busy = new_line (""), idle = new_line ("");
  start_line (&busy);
  start_line (&idle);
  submit_frame (&busy);
  g_autoptr (GgFrame) frame = expect_frame (&busy, 1);

  GgDevice *device = frame->context->device;
  GgQueue *queue = device->ops->queue_new (device, NULL);
  GgJob stray = frame->images[0].job;
  stray.write.data = NULL;
  OK (device->ops->run (device, queue, &stray, &test_error));
  FAILS (device->ops->drain (device, queue, &test_error), GG_ERROR_GPU_LOST, "restart the process");

  submit_frame (&busy);
  FAILS (gg_stream_pop_frame (busy.stream, PATIENCE_US, &test_error), GG_ERROR_GPU_LOST,
         "restart the process");
  FAILS (gg_stream_pop_frame (idle.stream, PATIENCE_US, &test_error), GG_ERROR_GPU_LOST,
         "restart the process");
  gg_stream_set_backend (idle.stream, GG_BACKEND_AUTO);
  FAILS (gg_stream_start (idle.stream, &test_error), GG_ERROR_GPU_LOST, "restart the process");
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, leaves_the_callers_thread_as_it_was,
           buffers_are_page_locked_and_images_on_the_device, names_a_bad_index_and_a_full_gpu,
           a_gpu_that_others_have_filled_fails_the_start_alone, fault_ends_every_stream)
