/* Simulated cameras through Aravis on the loopback interface. The simulator pauses while its
 * receiver's socket is full, so it finds the highest rate without loss by itself. */
#include "base/clock.h"
#include "cli/bench/cameras.h"
#include "transport/compat.h"

#include <string.h>

#define N_TURNS 15
#define TURN_NS (500 * G_GINT64_CONSTANT (1000000))

#define N_RIG_CAMERAS 4
#define RIG_SECONDS 60
#define RIG_RATE_HZ 220

static gboolean
set_up_simulator (GgSimulator *simulator, const Work *work, GError **error)
{
  g_autofree char *width = g_strdup_printf ("%u", work->width),
                  *height = g_strdup_printf ("%u", work->height);
  const char *const settings[][2] = {{"PixelFormat", work->format},
                                     {"Width", width},
                                     {"Height", height},
                                     {"SimPattern", "Counter"},
                                     {"DeviceLinkThroughputLimit", "12500000000"},
                                     {"AcquisitionFrameRate", "100000"}};

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    if (!gg_simulator_set (simulator, settings[i][0], settings[i][1], error))
      return FALSE;
  return TRUE;
}

static GgStream *
open_stream (GgSimulator *simulator, const Work *work, GError **error)
{
  g_autoptr (GgSource) source = gg_source_open (gg_simulator_get_address (simulator), error);
  return source != NULL ? new_camera_stream (source, work) : NULL;
}

typedef struct {
  guint64 n_frames;
  gint64 first_ns, last_ns;
  GgFrame *last;
} Arrivals;

static void
add_frame (Arrivals *arrivals)
{
  arrivals->last_ns = gg_now_ns ();
  if (arrivals->n_frames++ == 0)
    arrivals->first_ns = arrivals->last_ns;
}

static double
find_rate (const Arrivals *arrivals, const Work *work)
{
  return (double) ((arrivals->n_frames - 1) * get_frame_bytes (work)) /
         (double) (arrivals->last_ns - arrivals->first_ns);
}

static void
on_frame (GgStream *stream G_GNUC_UNUSED, GgFrame *frame, gpointer data)
{
  Arrivals *arrivals = data;

  add_frame (arrivals);
  if (arrivals->last_ns - arrivals->first_ns > TURN_NS)
    arrivals->last = gg_frame_ref (frame);
}

static gboolean
receive_with_gpugrab (GgSimulator *simulator, const Work *work, double *rate, GError **error)
{
  g_autofree char *n_sent = gg_simulator_get (simulator, "SimFramesSent", NULL);
  g_autoptr (GgStream) stream = open_stream (simulator, work, error);
  Arrivals arrivals = {0};

  if (stream == NULL || !gg_stream_start (stream, error))
    return FALSE;
  gg_stream_attach (stream, NULL, on_frame, &arrivals, NULL);
  guint timer = g_timeout_add (100, keep_waking, NULL);
  for (gint64 end_ns = gg_now_ns () + 30 * TURN_NS; arrivals.last == NULL && gg_now_ns () < end_ns;)
    g_main_context_iteration (NULL, TRUE);
  g_source_remove (timer);
  gg_stream_stop (stream);

  g_autoptr (GgFrame) last = arrivals.last;
  if (last == NULL || count_lost (stream) > 0)
    return gg_fail (error, GG_ERROR_CAMERA, "Frames were lost");
  *rate = find_rate (&arrivals, work);
  return check_counter_frame (work, last, g_ascii_strtoull (n_sent, NULL, 10), error);
}

static void
pop_and_push (ArvCamera *camera, const Work *work, Arrivals *arrivals, GError **error)
{
  g_autoptr (ArvStream) stream = gg_arv_create_stream (camera, NULL, NULL, error);
  if (stream == NULL)
    return;

  g_object_set (stream, "socket-buffer-size", (int) (2 * get_frame_bytes (work)), NULL);
  for (int i = 0; i < N_BUFFERS; i++) {
    guint8 *data = memset (g_malloc (get_frame_bytes (work)), 1, get_frame_bytes (work));
    arv_stream_push_buffer (stream,
                            arv_buffer_new_full (get_frame_bytes (work), data, data, g_free));
  }
  if (gg_arv_start_receiving (stream, error))
    arv_camera_execute_command (camera, "AcquisitionStart", error);
  for (ArvBuffer *buffer;
       arrivals->last_ns - arrivals->first_ns <= TURN_NS &&
       (buffer = arv_stream_timeout_pop_buffer (stream, 2 * G_TIME_SPAN_SECOND)) != NULL;) {
    if (arv_buffer_get_status (buffer) == ARV_BUFFER_STATUS_SUCCESS)
      add_frame (arrivals);
    arv_stream_push_buffer (stream, buffer);
  }
  arv_camera_execute_command (camera, "AcquisitionStop", NULL);
  gg_arv_stop_receiving (stream);
}

static gboolean
receive_with_aravis (GgSimulator *simulator, const Work *work, double *rate, GError **error)
{
  g_autoptr (GInetAddress) host = g_inet_address_new_loopback (G_SOCKET_FAMILY_IPV4);
  g_autoptr (GInetAddress) address =
      g_inet_address_new_from_string (strchr (gg_simulator_get_address (simulator), ':') + 1);
  g_autoptr (GError) cause = NULL;
  g_autoptr (ArvDevice) device = arv_gv_device_new (host, address, &cause);
  g_autoptr (ArvCamera) camera = cause == NULL ? arv_camera_new_with_device (device, &cause) : NULL;
  Arrivals arrivals = {0};

  if (cause == NULL) {
    arv_camera_gv_set_stream_options (camera, ARV_GV_STREAM_OPTION_PACKET_SOCKET_DISABLED);
    arv_camera_gv_auto_packet_size (camera, &cause);
  }
  if (cause == NULL)
    pop_and_push (camera, work, &arrivals, &cause);
  if (cause != NULL || arrivals.n_frames < 2)
    return gg_fail (error, GG_ERROR_CAMERA, "The baseline failed: %s",
                    cause != NULL ? cause->message : "no frames");
  *rate = find_rate (&arrivals, work);
  return TRUE;
}

gboolean
measure_gige (const Work *work, Figures *figures, GError **error)
{
  g_autoptr (GgSimulator) simulator = gg_simulator_new (NULL, NULL, error);
  double ours[N_TURNS], theirs[N_TURNS];

  if (simulator == NULL || !set_up_simulator (simulator, work, error))
    return FALSE;
  for (int turn = 0; turn < N_TURNS; turn++) {
    gboolean ok = receive_with_gpugrab (simulator, work, &ours[turn], error);
    gg_wait_for_cleanup ();
    if (!ok || !receive_with_aravis (simulator, work, &theirs[turn], error))
      return FALSE;
  }
  *figures =
      (Figures){.value = find_quantile (ours, N_TURNS, 0.5), find_quantile (theirs, N_TURNS, 0.5)};
  return TRUE;
}

/* What a camera of the last rig delivered. A simulator ignores the pulses that come while it is
 * held up, which shows here and not as a loss. */
static double rig_gigabytes_per_second;

/* From the first complete set to the first one a minute later. The ids say what was sent. */
static gboolean
run_rig (GgRig *rig, const Work *work, Figures *figures, GError **error)
{
  gint64 first_ns = 0;
  guint64 first_ids = 0;

  *figures = (Figures){.value = 0, 0};
  if (!gg_rig_start (rig, error))
    return FALSE;
  while (TRUE) {
    g_autoptr (GgFrameSet) set = gg_rig_pop_set (rig, 10 * G_TIME_SPAN_SECOND, error);
    if (set == NULL)
      return FALSE;

    gint64 time_ns = gg_frame_set_get_time_ns (set);
    guint64 ids = 0;
    for (guint i = 0; i < N_RIG_CAMERAS; i++) {
      GgFrame *frame = gg_frame_set_get_frame (set, i);
      figures->value += frame != NULL && first_ns != 0;
      ids += frame != NULL ? gg_frame_get_id (frame) : 0;
    }

    if (!gg_frame_set_is_complete (set)) {
      if (gg_rig_get_counter (rig, GG_RIG_INCOMPLETE_SETS) > (guint64) RIG_SECONDS * RIG_RATE_HZ)
        return gg_fail (error, GG_ERROR_CAMERA, "This host cannot keep up with four such cameras");
    } else if (first_ns == 0) {
      first_ns = time_ns;
      first_ids = ids;
    } else if (time_ns - first_ns >= RIG_SECONDS * GG_NS_PER_SECOND) {
      gg_rig_stop (rig);
      figures->baseline = (double) (ids - first_ids);
      rig_gigabytes_per_second = figures->value / N_RIG_CAMERAS * (double) get_frame_bytes (work) /
                                 (double) (time_ns - first_ns);
      return check_counter_frame (work, gg_frame_set_get_frame (set, 0), 0, error);
    }
  }
}

gboolean
measure_rig (const Work *work, Figures *figures, GError **error)
{
  g_autoptr (GPtrArray) simulators =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gg_simulator_free);
  GgStream *streams[N_RIG_CAMERAS] = {0};
  gboolean ok = TRUE;

  for (int i = 0; ok && i < N_RIG_CAMERAS; i++) {
    GgSimulator *simulator = gg_simulator_new (NULL, NULL, error);
    if (simulator != NULL)
      g_ptr_array_add (simulators, simulator);
    ok = simulator != NULL && set_up_simulator (simulator, work, error) &&
         gg_simulator_set (simulator, "SimPulseRate", G_STRINGIFY (RIG_RATE_HZ), error) &&
         gg_simulator_set (simulator, "TriggerMode", "On", error) &&
         gg_simulator_set (simulator, "TriggerSource", "Line1", error) &&
         (streams[i] = open_stream (simulator, work, error)) != NULL;
  }
  GgRig *rig = ok ? gg_rig_new (streams, N_RIG_CAMERAS, error) : NULL;
  ok = rig != NULL && run_rig (rig, work, figures, error);

  g_clear_pointer (&rig, gg_rig_unref);
  for (int i = 0; i < N_RIG_CAMERAS; i++)
    g_clear_pointer (&streams[i], gg_stream_unref);
  gg_wait_for_cleanup ();
  return ok;
}

gboolean
measure_rig_rate (const Work *work, Figures *figures, GError **error)
{
  gboolean ok = rig_gigabytes_per_second > 0 || measure_rig (work, figures, error);

  *figures = (Figures){.value = rig_gigabytes_per_second, 1.1};
  return ok;
}
