/* `gpugrab view` with a simulated camera, and in place of a browser a thread that does what the
 * page does: it asks for a picture as soon as it has the last, and decodes each. */
#include "base/clock.h"
#include "cli/bench/cameras.h"
#include "cli/view/view.h"
#include "image/codecs.h"

#include <libsoup/soup.h>
#include <string.h>

#define RATE_HZ 30
#define SETTLING_MS 3000
#define MEASURING_MS 10000

typedef enum {
  NO_BROWSER,
  WATCHING,
  STALLED, /* after its first picture, it asks once more and reads nothing */
} Behaviour;

typedef struct {
  Behaviour behaviour;
  char *url;
  GMainContext *context;
  SoupWebsocketConnection *connection;
  gint n_pictures, is_ending; /* atomic */
  GError *error;
} Browser;

static void
ask (Browser *browser, gint64 after)
{
  g_autofree char *request =
      g_strdup_printf ("{\"do\":\"picture\",\"camera\":0,\"after\":%" G_GINT64_FORMAT "}", after);
  soup_websocket_connection_send_text (browser->connection, request);
}

static void
on_message (SoupWebsocketConnection *connection G_GNUC_UNUSED, gint type, GBytes *message,
            Browser *browser)
{
  gsize size = 0;
  const char *bytes = g_bytes_get_data (message, &size);
  g_autoptr (JsonNode) header = json_from_string (bytes, NULL);
  gsize header_bytes = strlen (bytes) + 1;

  ask (browser,
       json_object_get_int_member_with_default (json_node_get_object (header), "number", 0));
  if (type != SOUP_WEBSOCKET_DATA_BINARY || browser->error != NULL)
    return;
  FILE *file = fmemopen ((char *) bytes + header_bytes, size - header_bytes, "rb");
  g_autoptr (GgPicture) picture = gg_jpeg_read (file, &browser->error);
  (void) fclose (file);
  g_atomic_int_add (&browser->n_pictures, picture != NULL);
}

static void
on_connected (GObject *session, GAsyncResult *result, gpointer data)
{
  Browser *browser = data;

  browser->connection =
      soup_session_websocket_connect_finish (SOUP_SESSION (session), result, &browser->error);
  if (browser->connection == NULL)
    return;
  soup_websocket_connection_set_max_incoming_payload_size (browser->connection, 0);
  g_signal_connect (browser->connection, "message", G_CALLBACK (on_message), browser);
  ask (browser, 0);
}

static gpointer
browse (gpointer data)
{
  Browser *browser = data;
  g_autoptr (GString) url = g_string_new (browser->url);
  g_autofree char *origin = g_strndup (url->str, (gsize) (strrchr (url->str, '/') - url->str));

  g_main_context_push_thread_default (browser->context);
  g_string_replace (url, "/?", "/socket?", 1);
  g_autoptr (GProxyResolver) no_proxy = g_simple_proxy_resolver_new (NULL, NULL);
  SoupSession *session = soup_session_new_with_options ("proxy-resolver", no_proxy, NULL);
  g_autoptr (SoupMessage) message = soup_message_new (SOUP_METHOD_GET, url->str);
  soup_session_websocket_connect_async (session, message, origin, NULL, G_PRIORITY_DEFAULT, NULL,
                                        on_connected, browser);
  while (!g_atomic_int_get (&browser->is_ending))
    if (browser->behaviour == STALLED && g_atomic_int_get (&browser->n_pictures) > 0)
      g_usleep (100000);
    else
      g_main_context_iteration (browser->context, TRUE);
  g_clear_object (&browser->connection);
  g_object_unref (session);
  g_main_context_pop_thread_default (browser->context);
  return NULL;
}

static gboolean
on_time_up (gpointer loop)
{
  g_main_loop_quit (loop);
  return G_SOURCE_REMOVE;
}

static void
run_for (guint milliseconds)
{
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);

  g_timeout_add (milliseconds, on_time_up, loop);
  g_main_loop_run (loop);
}

typedef struct {
  double pictures, frames, cpu_ms; /* each a second */
} Rates;

static Rates
read_totals (Browser *browser, GgStream *stream)
{
  return (Rates){g_atomic_int_get (&browser->n_pictures),
                 (double) (gg_stream_get_counter (stream, GG_COUNTER_DELIVERED) +
                           gg_stream_get_counter (stream, GG_COUNTER_DROPPED)),
                 1000 * get_cpu_seconds ()};
}

static gboolean
watch (const View *view, GgStream *stream, Behaviour behaviour, Rates *rates, GError **error)
{
  g_autofree char *url = dup_server_url (view->server);
  g_autoptr (GMainContext) context = g_main_context_new ();
  Browser browser = {.behaviour = behaviour, .url = url, .context = context};
  GThread *thread = behaviour != NO_BROWSER ? g_thread_new ("browser", browse, &browser) : NULL;

  run_for (SETTLING_MS);
  Rates before = read_totals (&browser, stream);
  gint64 start_ns = gg_now_ns ();
  run_for (MEASURING_MS);
  Rates after = read_totals (&browser, stream);
  double seconds = (double) (gg_now_ns () - start_ns) / 1e9;
  *rates =
      (Rates){(after.pictures - before.pictures) / seconds,
              (after.frames - before.frames) / seconds, (after.cpu_ms - before.cpu_ms) / seconds};

  g_atomic_int_set (&browser.is_ending, TRUE);
  g_main_context_wakeup (context);
  if (thread != NULL)
    g_thread_join (thread);
  g_autoptr (GError) failure = browser.error;
  if (behaviour != NO_BROWSER && (failure != NULL || browser.n_pictures == 0))
    return gg_fail (error, GG_ERROR_IO, "No picture: %s",
                    failure != NULL ? failure->message : "none came");
  return count_lost (stream) == 0 ||
         gg_fail (error, GG_ERROR_CAMERA, "%" G_GUINT64_FORMAT " frames were lost",
                  count_lost (stream));
}

static GgStream *
open_stream (const Work *work, GError **error)
{
  g_autoptr (GgSource) source = gg_source_open ("sim", error);
  GgCamera *camera = source != NULL ? gg_source_get_camera (source) : NULL;

  if (camera == NULL || !gg_camera_set (camera, "PixelFormat", work->format, error) ||
      !gg_camera_set_integer (camera, "Width", work->width, error) ||
      !gg_camera_set_integer (camera, "Height", work->height, error) ||
      !gg_camera_set (camera, "DeviceLinkThroughputLimit", "1250000000", error) ||
      !gg_camera_set_float (camera, "AcquisitionFrameRate", RATE_HZ, error))
    return NULL;
  GgStream *stream = new_camera_stream (source, work);
  if (work->variant)
    gg_stream_set_backend (stream, GG_BACKEND_CPU);
  return stream;
}

static gboolean
measure (const Work *work, const Behaviour *behaviours, guint count, Rates *rates, GError **error)
{
  g_autoptr (GgStream) stream = open_stream (work, error);
  View view;

  if (stream == NULL)
    return FALSE;
  gboolean ok = init_view (&view, bench_setup.folder, error);
  add_named_pipeline (add_view_camera (&view, "camera", stream), GG_MAIN_PIPELINE, work->pipeline);
  ok = ok && start_view (&view, "127.0.0.1", 0, error);
  for (guint i = 0; ok && i < count; i++)
    ok = watch (&view, stream, behaviours[i], &rates[i], error);
  return close_view (&view, ok ? error : NULL) && ok;
}

gboolean
measure_view (const Work *work, Figures *figures, GError **error)
{
  Rates rates = {0};
  gboolean ok = measure (work, (Behaviour[]){WATCHING}, 1, &rates, error);

  *figures = (Figures){.value = rates.pictures, rates.frames};
  return ok;
}

gboolean
measure_stalled_view (const Work *work, Figures *figures, GError **error)
{
  Rates rates[2] = {0};
  gboolean ok = measure (work, (Behaviour[]){NO_BROWSER, STALLED}, 2, rates, error);

  *figures = (Figures){.value = rates[1].cpu_ms, rates[0].cpu_ms};
  return ok;
}
