#include "base/names.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/cameras.h"
#include "cli/view/view.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_CAMERAS 16
#define LOOPBACK "127.0.0.1"

static const char examples[] =
    "  gpugrab view sim\n"
    "  gpugrab view gige:192.168.1.20 gige:192.168.2.20 --folder line3\n"
    "  gpugrab view --setup line3/setup.ini --port 8640\n\n"
    "Without a camera, it shows all that answer. The first line of output is the page's URL. From\n"
    "another machine, forward the port: ssh -L 8640:127.0.0.1:8640 HOST\n";

typedef struct {
  CameraOptions camera;
  ProcessingOptions processing;
  SetupOptions setup;
  char *port_text, *ip, *folder, *receiver_text;
  int receiver;
} Options;

static void
clear_options (Options *options)
{
  clear_camera_options (&options->camera);
  clear_processing_options (&options->processing);
  clear_setup_options (&options->setup);
  g_free (options->port_text);
  g_free (options->ip);
  g_free (options->folder);
  g_free (options->receiver_text);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, clear_options)

static GStrv
find_free_cameras (GError **error)
{
  g_autoptr (GgCameraList) list = gg_camera_list_new ();
  g_autoptr (GStrvBuilder) addresses = g_strv_builder_new ();
  guint count = 0;

  for (guint i = 0; i < gg_camera_list_count_candidates (list) && count < MAX_CAMERAS; i++) {
    const char *holder = gg_camera_list_get_info (list, i, GG_CAMERA_INFO_HOLDER);
    const char *address = gg_camera_list_get_info (list, i, GG_CAMERA_INFO_ADDRESS);

    if (g_str_equal (gg_camera_list_get_info (list, i, GG_CAMERA_INFO_REACHABLE), "no") ||
        (!g_str_equal (holder, "nobody") && !g_str_equal (holder, "unknown"))) {
      say ("Leaving out %s, which is in use or out of reach; see `gpugrab list`\n", address);
    } else {
      g_strv_builder_add (addresses, address);
      count++;
    }
  }
  if (count == 0)
    gg_set_error (error, GG_ERROR_NOT_FOUND,
                  "No free camera was found; name one as gige:IPV4, or try `gpugrab view sim`");
  return count > 0 ? g_strv_builder_end (addresses) : NULL;
}

static gboolean
is_name_free (const View *view, const char *name)
{
  for (guint i = 0; i < view->cameras->len; i++)
    if (g_ascii_strcasecmp (((ViewCamera *) view->cameras->pdata[i])->name, name) == 0)
      return FALSE;
  return gg_text_is_name (name);
}

/* It becomes part of files' names, so a camera's own counts only if it is a plain word. */
static char *
choose_name (const View *view, const Options *options, guint index, GgCamera *device)
{
  char *name = options->setup.setup != NULL
                   ? g_strdup (gg_setup_get_camera_name (options->setup.setup, index))
               : device != NULL ? gg_camera_get (device, "DeviceUserID", NULL)
                                : NULL;

  for (guint number = view->cameras->len + 1; name == NULL || !is_name_free (view, name);
       number++) {
    g_free (name);
    name = g_strdup_printf ("camera%u", number);
  }
  return name;
}

/* --pipeline changes the first. */
static gboolean
name_pipelines (View *view, const Options *options, guint index, ViewCamera *camera, GError **error)
{
  GgSetup *setup = options->setup.setup;

  for (guint i = 0;; i++) {
    const char *name = setup != NULL ? gg_setup_get_pipeline_name (setup, index, i) : NULL;
    if (name == NULL && i > 0)
      return TRUE;
    if (i == MAX_NAMED_PIPELINES)
      return gg_fail (error, GG_ERROR_LIMIT, "The page shows at most %d pipelines of a camera",
                      MAX_NAMED_PIPELINES);

    g_autofree char *text =
        i > 0 ? g_strdup (gg_setup_get_pipeline_text (setup, index, i))
              : join_pipeline_options (&options->processing,
                                       get_first_pipeline (&options->setup, index), error);
    g_autofree char *trusted = text != NULL ? trust_pipeline (&view->folder, text, error) : NULL;
    if (trusted == NULL)
      return FALSE;
    add_named_pipeline (camera, name != NULL ? name : GG_MAIN_PIPELINE, trusted);
  }
}

static gboolean
open_camera (View *view, const Options *options, const ChosenCamera *choice, GError **error)
{
  g_autoptr (GgSource) source = gg_source_open (choice->address, error);
  g_autoptr (GgStream) stream = source != NULL ? gg_stream_new (source, NULL) : NULL;

  if (stream == NULL || !apply_processing_options (&options->processing, stream, error) ||
      !set_up_stream (&options->setup, choice->index, &options->camera, stream, error))
    return FALSE;
  GgCamera *device = gg_source_get_camera (source);
  if (device == NULL)
    gg_replay_set_loop (gg_source_get_replay (source), TRUE);
  else if (options->receiver_text != NULL &&
           !gg_camera_set_receiver (device, (GgReceiver) options->receiver, error))
    return FALSE;

  g_autofree char *name = choose_name (view, options, choice->index, device);
  ViewCamera *camera = add_view_camera (view, name, stream);
  if (!name_pipelines (view, options, choice->index, camera, error))
    return FALSE;
  g_autoptr (GgPipeline) first = gg_pipeline_parse (get_shown_pipeline (camera)->text, error);
  return first != NULL && gg_stream_set_pipeline (stream, NULL, first, error);
}

/* The page offers to save the set-up where it came from, if that is in the folder. */
static void
take_setup (View *view, SetupOptions *options)
{
  g_autofree char *real = realpath (options->path, NULL);
  g_autofree char *name = gg_path_shorten (real != NULL ? real : "/", view->folder.path);

  gg_setup_free (view->setup);
  view->setup = g_steal_pointer (&options->setup);
  if (!g_path_is_absolute (name)) {
    g_free (view->setup_name);
    view->setup_name = g_steal_pointer (&name);
  }
}

static gboolean
open_cameras (View *view, Options *options, char **operands, GError **error)
{
  g_auto (GStrv) addresses = operands[0] != NULL || options->setup.path != NULL
                                 ? g_strdupv (operands)
                                 : find_free_cameras (error);
  g_autoptr (GArray) chosen = addresses != NULL ? choose_cameras (&options->setup, addresses,
                                                                  g_strv_length (addresses), error)
                                                : NULL;

  if (chosen == NULL)
    return FALSE;
  if (chosen->len > MAX_CAMERAS)
    return gg_fail (error, GG_ERROR_LIMIT, "The page shows at most %d cameras; name some",
                    MAX_CAMERAS);
  for (guint i = 0; i < chosen->len; i++)
    if (!open_camera (view, options, &g_array_index (chosen, ChosenCamera, i), error))
      return FALSE;
  if (options->setup.setup != NULL)
    take_setup (view, &options->setup);
  return TRUE;
}

static void
announce (const View *view, const char *ip)
{
  g_autofree char *url = dup_server_url (view->server);
  g_autoptr (GInetAddress) address = g_inet_address_new_from_string (ip);

  puts (url);
  (void) fflush (stdout);
  say ("Open that URL in a browser; Ctrl-C ends it. The page's files go to %s\n",
       view->folder.path);
  if (address == NULL || !g_inet_address_get_is_loopback (address))
    say ("The connection is not encrypted: whoever can read this network can take the token.\n");
}

int
command_view (char ***arguments, GError **error)
{
  g_auto (Options) options = {0};
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  gint64 port = 0;
  View view;
  const GOptionEntry entries[] = {
      TEXT_OPTION ("port", &options.port_text, "The TCP port (default: any that is free)", "N"),
      TEXT_OPTION ("listen", &options.ip, "The address to listen on (default: " LOOPBACK ")", "IP"),
      TEXT_OPTION ("folder", &options.folder,
                   "The one folder that the page may use (default: the set-up's, or this one)",
                   "DIR"),
      TEXT_OPTION ("receiver", &options.receiver_text, "As for grab (default: aravis)",
                   "aravis|direct"),
      {0}};
  g_autoptr (GOptionContext) context = new_option_context (
      "[CAMERA...]", "Serves a web page on which to see cameras and set them up.", examples,
      entries);

  add_setup_options (context, &options.setup);
  add_camera_options (context, &options.camera);
  add_processing_options (context, &options.processing);
  if (!parse_options (context, arguments, 0, MAX_CAMERAS, error) ||
      !read_integer_option ("--port", options.port_text, 0, G_MAXUINT16, &port, error) ||
      !read_choice_option ("--receiver", options.receiver_text, gg_receiver_names,
                           &options.receiver, error))
    return EXIT_BAD_INPUT;
  if (options.folder == NULL)
    options.folder = g_path_get_dirname (options.setup.path != NULL ? options.setup.path : "");

  const char *ip = options.ip != NULL ? options.ip : LOOPBACK;
  if (!init_view (&view, options.folder, error) ||
      !open_cameras (&view, &options, *arguments + 1, error) ||
      !start_view (&view, ip, (guint) port, error)) {
    close_view (&view, NULL);
    return exit_status_for (*error);
  }
  quit_on_signals (loop);
  announce (&view, ip);
  g_main_loop_run (loop);
  return close_view (&view, error) ? EXIT_DONE : EXIT_FAILED;
}
