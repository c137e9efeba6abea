/* gpugrabsrc beside elements that name CUDA memory. The plug-in is found by GST_PLUGIN_PATH, and
 * the program needs nothing else of the build, so that it can be taken to a host with a GPU. */
#include <gmodule.h>
#include <gst/app/gstappsink.h>
#include <gst/cuda/gstcuda.h>
#include <stdlib.h>

#define PATIENCE (60 * GST_SECOND)
#define SKIPPED 77

#define IN_CUDA "video/x-raw(memory:CUDAMemory)"
#define IN_SYSTEM "video/x-raw"

/* Byte i of frame n is (i + n) mod 251. */
#define COUNTING                                                                                   \
  "features=\"PixelFormat=Mono8 Width=512 Height=64 AcquisitionFrameRate=200 SimPattern=Counter\""
#define COUNTING_BYTES ((gsize) 512 * 64)

typedef struct {
  GstElement *pipeline, *sink;
} Player;

static Player G_GNUC_PRINTF (1, 2) play (const char *format, ...)
{
  g_autoptr (GError) error = NULL;
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *middle = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_autofree char *text = g_strconcat ("gpugrabsrc name=source camera=sim ", middle,
                                       " ! appsink name=sink sync=false max-buffers=4 "
                                       "enable-last-sample=false",
                                       NULL);
  g_test_message ("%s", text);
  Player player = {.pipeline = gst_parse_launch (text, &error)};
  g_assert_no_error (error);
  player.sink = gst_bin_get_by_name (GST_BIN (player.pipeline), "sink");
  g_assert_cmpint (gst_element_set_state (player.pipeline, GST_STATE_PLAYING), !=,
                   GST_STATE_CHANGE_FAILURE);
  return player;
}

static void
clear_player (Player *player)
{
  gst_element_set_state (player->pipeline, GST_STATE_NULL);
  gst_object_unref (player->sink);
  gst_object_unref (player->pipeline);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Player, clear_player)

static char *
wait_for_error (Player *player, GstClockTime patience)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (player->pipeline);
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (bus, patience, GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;

  if (message != NULL)
    gst_message_parse_error (message, &error, NULL);
  return g_strdup (error != NULL ? error->message : "no error");
}

static GstSample *
pull (Player *player)
{
  GstSample *sample = gst_app_sink_try_pull_sample (GST_APP_SINK (player->sink), PATIENCE);

  if (sample == NULL)
    g_error ("No frame came: %s", wait_for_error (player, 0));
  return sample;
}

/* NULL for system memory. The caps must say the same. */
static GstCudaMemory *
get_cuda_memory (GstSample *sample)
{
  GstMemory *memory = gst_buffer_peek_memory (gst_sample_get_buffer (sample), 0);
  GstCapsFeatures *features = gst_caps_get_features (gst_sample_get_caps (sample), 0);

  g_assert_cmpint (gst_caps_features_contains (features, GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY), ==,
                   gst_is_cuda_memory (memory));
  return gst_is_cuda_memory (memory) ? GST_CUDA_MEMORY_CAST (memory) : NULL;
}

static void
map_picture (GstSample *sample, GstVideoFrame *picture)
{
  GstVideoInfo video;

  g_assert_true (gst_video_info_from_caps (&video, gst_sample_get_caps (sample)));
  g_assert_true (
      gst_video_frame_map (picture, &video, gst_sample_get_buffer (sample), GST_MAP_READ));
}

static const guint8 *
get_row (const GstVideoFrame *picture, guint plane, int y)
{
  return (const guint8 *) picture->data[plane] + (gsize) y * picture->info.stride[plane];
}

static void
require_same_pixels (GstSample *sample, GstSample *expected)
{
  GstVideoFrame a, b;

  map_picture (sample, &a);
  map_picture (expected, &b);
  g_assert_cmpuint (GST_BUFFER_OFFSET (a.buffer), ==, GST_BUFFER_OFFSET (b.buffer));
  g_assert_true (a.info.finfo == b.info.finfo && a.info.width == b.info.width &&
                 a.info.height == b.info.height);
  for (guint plane = 0; plane < GST_VIDEO_FRAME_N_PLANES (&a); plane++) {
    int size = GST_VIDEO_FRAME_COMP_WIDTH (&a, plane) * GST_VIDEO_FRAME_COMP_PSTRIDE (&a, plane);
    for (int y = 0; y < GST_VIDEO_FRAME_COMP_HEIGHT (&a, plane); y++)
      g_assert_cmpmem (get_row (&a, plane, y), size, get_row (&b, plane, y), size);
  }
  gst_video_frame_unmap (&a);
  gst_video_frame_unmap (&b);
}

/* The scene moves by the frame's number, so two cameras send the same. */
static void
require_same_frames (const char *pipeline, const char *after, const char *after_expected,
                     gboolean is_in_cuda)
{
  static const char camera[] = "backend=cuda num-buffers=3 features=\"Width=512 Height=256\"";
  g_auto (Player) player = play ("%s pipeline=\"%s\" ! %s", camera, pipeline, after);
  g_auto (Player) other = play ("%s pipeline=\"%s\" ! %s", camera, pipeline, after_expected);

  for (int i = 0; i < 3; i++) {
    g_autoptr (GstSample) sample = pull (&player);
    g_autoptr (GstSample) expected = pull (&other);

    g_assert_cmpint (get_cuda_memory (sample) != NULL, ==, is_in_cuda);
    g_assert_null (get_cuda_memory (expected));
    require_same_pixels (sample, expected);
  }
}

/* The first is kept as it lies; the others' rows or chroma do not suit a texture. They are
 * cropped, as each stream chooses its upload, whose kernels may round a resized pixel differently.
 */
static const char *const crops[] = {"512x256+0+0", "130x50+180+200", "96x6+180+240",
                                    "66x33+180+200"};

static void
test_mapped_pixels (gconstpointer output)
{
  for (gsize i = 0; i < G_N_ELEMENTS (crops); i++) {
    g_autofree char *text = g_strdup_printf ("crop=%s output=%s", crops[i], (char *) output);
    require_same_frames (text, IN_CUDA, IN_SYSTEM, TRUE);
  }
}

static gboolean
has_element (const char *name)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (name);

  if (factory == NULL)
    g_test_skip_printf ("GStreamer has no %s here", name);
  return factory != NULL;
}

static void
test_downloaded_pixels (gconstpointer output)
{
  for (gsize i = 0; i < G_N_ELEMENTS (crops) && has_element ("cudadownload"); i++) {
    g_autofree char *text = g_strdup_printf ("crop=%s output=%s", crops[i], (char *) output);
    require_same_frames (text, IN_CUDA " ! cudadownload ! " IN_SYSTEM, IN_SYSTEM, FALSE);
  }
}

/* It reads its input as textures. */
static void
test_converted_pixels (gconstpointer output)
{
#define CONVERT "cudaconvert ! " IN_CUDA ",format=BGRA ! cudadownload ! " IN_SYSTEM
  for (gsize i = 0; i < 3 && has_element ("cudaconvert"); i++) {
    g_autofree char *text = g_strdup_printf ("crop=%s output=%s", crops[i], (char *) output);
    require_same_frames (text, CONVERT, IN_SYSTEM " ! cudaupload ! " CONVERT, FALSE);
  }
}

static void
test_format_that_the_peer_takes_only_in_system_memory (void)
{
  require_same_frames ("crop=130x50+180+200 output=rgb8",
                       "capsfilter caps=\"" IN_CUDA ",format=NV12; " IN_SYSTEM "\"", IN_SYSTEM,
                       FALSE);
}

static gpointer
find_in_driver (const char *name)
{
  gpointer function = NULL;

  g_assert_true (g_module_symbol (g_module_open (GG_CUDA_DRIVER, 0), name, &function));
  return function;
}

static void
test_downstream_gets_the_primary_context (void)
{
  CUresult (*retain) (CUcontext *, CUdevice) = NULL;
  GstCudaContext *context = NULL;
  CUcontext primary = NULL;

  if (!has_element ("cudadownload"))
    return;
  g_auto (Player) player = play ("! queue ! cudadownload name=peer ! " IN_CUDA);
  g_autoptr (GstSample) sample = pull (&player);
  g_autoptr (GstElement) peer = gst_bin_get_by_name (GST_BIN (player.pipeline), "peer");
  g_autoptr (GstContext) holder = gst_element_get_context (peer, GST_CUDA_CONTEXT_TYPE);

  g_assert_true (gst_cuda_handle_set_context (peer, holder, 0, &context));
  g_assert_nonnull (get_cuda_memory (sample));
  g_assert_true (get_cuda_memory (sample)->context == context);
  *(gpointer *) &retain = find_in_driver ("cuDevicePrimaryCtxRetain");
  g_assert_cmpint (retain (&primary, 0), ==, CUDA_SUCCESS);
  g_assert_true (gst_cuda_context_get_handle (context) == primary);
  gst_object_unref (context);
}

static void
require_counter (const guint8 *bytes, guint64 number)
{
  for (gsize i = 0; i < COUNTING_BYTES; i++)
    g_assert_cmpuint (bytes[i], ==, (i + number) % 251);
}

/* A copy lies in another memory of GStreamer's, and a frame's own memory does not. */
static gboolean
is_copy (GstSample *sample)
{
  GType type;

  memcpy (&type, gst_cuda_memory_get_user_data (get_cuda_memory (sample)), sizeof type);
  return type == GST_TYPE_MEMORY;
}

static void
test_held_buffers_stay_intact_and_stall_nothing (void)
{
  Player player = play (COUNTING " slot-count=6 ! " IN_CUDA);
  GstSample *held[40];
  GstVideoFrame picture;

  for (int i = 0; i < 40; i++)
    held[i] = pull (&player);
  clear_player (&player);
  for (int i = 0; i < 40; i++) {
    g_assert_cmpint (is_copy (held[i]), ==, i >= 4);
    map_picture (held[i], &picture);
    g_assert_cmpint (picture.info.stride[0], ==, 512);
    require_counter (picture.data[0], GST_BUFFER_OFFSET (picture.buffer));
    gst_video_frame_unmap (&picture);
    gst_sample_unref (held[i]);
  }
}

static void
dawdle (gpointer has_ended)
{
  g_usleep (G_USEC_PER_SEC);
  g_atomic_int_set ((gint *) has_ended, TRUE);
}

/* As an element does, it queues a read on a stream of its own and lets go of the buffer at once. */
static void
test_memory_is_not_reused_under_queued_work (gconstpointer slots)
{
  CUresult (*launch_on_host) (CUstream, CUhostFn, gpointer) = NULL;
  g_auto (Player) player = play (COUNTING " slot-count=%s ! " IN_CUDA, (const char *) slots);
  GstSample *sample = pull (&player);
  GstCudaMemory *memory = get_cuda_memory (sample);
  GstCudaStream *stream = gst_cuda_stream_new (memory->context);
  guint64 number = GST_BUFFER_OFFSET (gst_sample_get_buffer (sample));
  CUDA_MEMCPY2D rows = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                        .srcPitch = (gsize) memory->info.stride[0],
                        .dstMemoryType = CU_MEMORYTYPE_HOST,
                        .dstPitch = 512,
                        .WidthInBytes = 512,
                        .Height = 64};
  CUstream handle = gst_cuda_stream_get_handle (stream);
  gint has_ended = FALSE;
  GstMapInfo map;

  g_assert_cmpint (is_copy (sample), ==, g_str_equal (slots, "2"));
  *(gpointer *) &launch_on_host = find_in_driver ("cuLaunchHostFunc");
  g_assert_true (gst_cuda_context_push (memory->context));
  g_assert_cmpint (CuMemAllocHost (&rows.dstHost, COUNTING_BYTES), ==, CUDA_SUCCESS);
  g_assert_true (gst_memory_map (&memory->mem, &map, GST_MAP_READ | GST_MAP_CUDA));
  rows.srcDevice = (CUdeviceptr) map.data;
  g_assert_cmpint (launch_on_host (handle, dawdle, &has_ended), ==, CUDA_SUCCESS);
  g_assert_cmpint (CuMemcpy2DAsync (&rows, handle), ==, CUDA_SUCCESS);
  gst_memory_unmap (&memory->mem, &map);
  gst_sample_unref (sample);

  while (!g_atomic_int_get (&has_ended))
    gst_sample_unref (pull (&player));
  g_assert_cmpint (CuStreamSynchronize (handle), ==, CUDA_SUCCESS);
  require_counter (rows.dstHost, number);
  CuMemFreeHost (rows.dstHost);
  gst_cuda_context_pop (NULL);
  gst_cuda_stream_unref (stream);
}

static void
test_caps_follow_the_pipeline (void)
{
  g_auto (Player) player = play ("pipeline=\"resize=64x32 output=rgba8\" ! " IN_CUDA);
  g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (player.pipeline), "source");
  g_autoptr (GstSample) held G_GNUC_UNUSED = pull (&player);

  g_object_set (source, "pipeline", "resize=130x50 output=nv12", NULL);
  for (int width = 0, n_left = 500; width != 130; n_left--) {
    g_autoptr (GstSample) sample = pull (&player);

    g_assert_cmpint (n_left, >, 0);
    g_assert_true (gst_structure_get_int (gst_caps_get_structure (gst_sample_get_caps (sample), 0),
                                          "width", &width));
    g_assert_cmpint (get_cuda_memory (sample)->info.width, ==, width);
  }
}

static void
test_encoder (void)
{
  if (!has_element ("nvh264enc"))
    return;
  g_auto (Player) player = play ("pipeline=output=nv12 num-buffers=30 ! nvh264enc");
  for (int i = 0; i < 30; i++) {
    g_autoptr (GstSample) sample = pull (&player);
    g_assert_cmpuint (gst_buffer_get_size (gst_sample_get_buffer (sample)), >, 0);
  }
}

static void
test_system_memory (gconstpointer text)
{
  g_auto (Player) player = play (COUNTING " %s", (const char *) text);
  g_autoptr (GstSample) sample = pull (&player);
  GstVideoFrame picture;

  g_assert_null (get_cuda_memory (sample));
  map_picture (sample, &picture);
  require_counter (picture.data[0], GST_BUFFER_OFFSET (picture.buffer));
  gst_video_frame_unmap (&picture);
}

static void
test_cpu_refuses_a_peer_that_takes_only_cuda_memory (void)
{
  g_auto (Player) player = play ("backend=cpu ! " IN_CUDA);
  g_autofree char *message = wait_for_error (&player, PATIENCE);

  g_assert_nonnull (strstr (message, "takes only CUDA memory"));
}

static void
add_cpu_tests (void)
{
  g_test_add_data_func ("/any-peer", "", test_system_memory);
  g_test_add_data_func ("/converter", "! videoconvert", test_system_memory);
  g_test_add_data_func ("/any-features", "! capsfilter caps=\"video/x-raw(ANY)\"",
                        test_system_memory);
  g_test_add_data_func ("/cpu-falls-back",
                        "backend=cpu ! capsfilter caps=\"" IN_CUDA "; " IN_SYSTEM "\"",
                        test_system_memory);
  g_test_add_func ("/cpu-refuses", test_cpu_refuses_a_peer_that_takes_only_cuda_memory);
}

static void
add_for_outputs (const char *name, const char *const *outputs, GTestDataFunc test)
{
  for (; *outputs != NULL; outputs++) {
    g_autofree char *path = g_strconcat (name, *outputs, NULL);
    g_test_add_data_func (path, *outputs, test);
  }
}

static void
add_gpu_tests (void)
{
  static const char *const all[] = {"mono8", "mono16", "bgr8", "rgb8", "rgba8", "nv12", NULL};
  const char *const *coloured = all + 3;

  add_for_outputs ("/mapped/", all, test_mapped_pixels);
  add_for_outputs ("/downloaded/", coloured, test_downloaded_pixels);
  g_test_add_func ("/only-in-system", test_format_that_the_peer_takes_only_in_system_memory);
  g_test_add_func ("/context", test_downstream_gets_the_primary_context);
  g_test_add_func ("/held", test_held_buffers_stay_intact_and_stall_nothing);
  g_test_add_data_func ("/queued-work/frame", "12", test_memory_is_not_reused_under_queued_work);
  g_test_add_data_func ("/queued-work/copy", "2", test_memory_is_not_reused_under_queued_work);
  g_test_add_func ("/changes", test_caps_follow_the_pipeline);
  add_for_outputs ("/converted/", coloured, test_converted_pixels);
  g_test_add_func ("/encoder", test_encoder);
}

/* The argument is cpu or cuda. */
int
main (int argc, char **argv)
{
  int n_gpus = 0;

  gst_init (NULL, NULL);
  g_test_init (&argc, &argv, NULL);
  if (argc < 2 || !g_str_equal (argv[1], "cuda")) {
    add_cpu_tests ();
  } else if (gst_cuda_load_library () && CuInit (0) == CUDA_SUCCESS &&
             CuDeviceGetCount (&n_gpus) == CUDA_SUCCESS && n_gpus > 0) {
    add_gpu_tests ();
  } else {
    g_print ("SKIPPED: GStreamer finds no GPU\n");
    return g_getenv ("GPUGRAB_REQUIRE_GPU") != NULL ? EXIT_FAILURE : SKIPPED;
  }
  return g_test_run ();
}
