#include "cli/view/camera.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/text.h"
#include "cli/view/arguments.h"
#include "cli/view/picture.h"

/* How long the preview runs on after the last request for a picture. */
#define WATCHING_US (2 * G_TIME_SPAN_SECOND)

/* A slow camera gets its preview after this long, however few frames have been timed. */
#define TIMING_NS (GG_NS_PER_SECOND / 2)

#define PATIENCE_SECONDS 10

typedef struct {
  Action *action;
  Request *request;
} Task;

static void
run_task (gpointer data, gpointer camera)
{
  g_autofree Task *task = data;
  g_autoptr (GError) error = NULL;

  task->action (camera, task->request, &error);
  if (task->request != NULL)
    finish_request (task->request, error);
}

void
queue_action (ViewCamera *camera, Action *action, Request *request)
{
  g_thread_pool_push (camera->control_thread, g_memdup2 (&(Task){action, request}, sizeof (Task)),
                      NULL);
}

static void
send_picture (gpointer request, gpointer data)
{
  ViewCamera *camera = data;
  g_autoptr (GError) error = NULL;

  g_mutex_lock (&camera->lock);
  g_autoptr (GgFrame) frame = gg_frame_ref (camera->latest);
  g_autofree char *name = g_strdup (get_shown_pipeline (camera)->name);
  add_json_integer (((Request *) request)->reply, "number", (gint64) camera->n_frames);
  g_mutex_unlock (&camera->lock);

  answer_with_picture (request, frame, name, &error);
  finish_request (request, error);
}

static void
pass_on_waiting (ViewCamera *camera)
{
  while (camera->waiting->len > 0)
    g_thread_pool_push (camera->picture_thread, g_ptr_array_steal_index (camera->waiting, 0), NULL);
}

/* A browser gets a picture only when it asks, so one that has stalled costs nothing. */
void
queue_picture (ViewCamera *camera, Request *request)
{
  for (guint i = camera->waiting->len; i-- > 0;) {
    const Request *earlier = camera->waiting->pdata[i];
    if (earlier->client == request->client || is_request_abandoned (earlier))
      g_ptr_array_remove_index (camera->waiting, i);
  }
  camera->watched_until_us = g_get_monotonic_time () + WATCHING_US;
  if (camera->latest != NULL &&
      !(get_number_argument (request, "after") >= (double) camera->n_frames))
    g_thread_pool_push (camera->picture_thread, request, NULL);
  else
    g_ptr_array_add (camera->waiting, request);
}

static void
forget_frames (ViewCamera *camera)
{
  camera->changed_ns = gg_now_ns ();
  camera->n_timed = 0;
  camera->shape = (OutputShape){0};
}

/* A line-scan camera's frames may end early, which is no change of their size. */
static void
learn_from_frame (ViewCamera *camera, GgFrame *frame)
{
  const char *name = get_shown_pipeline (camera)->name;
  g_autofree char *preview_name = make_preview_name (name);
  GgImage *image = gg_frame_get_image (frame, name);

  if (image == NULL ||
      gg_now_ns () - gg_frame_get_duration_ns (frame, GG_DURATION_TOTAL) < camera->changed_ns)
    return;
  OutputShape shape = {gg_image_get_width (image), gg_image_get_height (image),
                       gg_image_get_channel_count (image), gg_image_get_output (image)};
  if (shape.width != camera->shape.width || shape.height > camera->shape.height ||
      (shape.height < camera->shape.height && camera->has_new_features) ||
      gg_frame_get_format (frame) != camera->format) {
    camera->shape = shape;
    camera->format = gg_frame_get_format (frame);
    camera->n_timed = 0;
  }
  camera->has_new_features = FALSE;
  if (gg_frame_get_image (frame, preview_name) == NULL &&
      gg_frame_get_image (frame, CALIBRATION_NAME) == NULL)
    camera->kernels_ns[camera->n_timed++ % N_TIMED_FRAMES] =
        gg_frame_get_duration_ns (frame, GG_DURATION_KERNELS);
}

gint64
find_kernels_ns (const ViewCamera *camera)
{
  guint count = MIN (camera->n_timed, N_TIMED_FRAMES);
  gint64 median = -1;

  for (guint i = 0; i < count; i++) {
    guint n_shorter = 0;
    for (guint k = 0; k < count; k++)
      n_shorter += camera->kernels_ns[k] < camera->kernels_ns[i];
    if (n_shorter <= (count - 1) / 2)
      median = MAX (median, camera->kernels_ns[i]);
  }
  return median;
}

static void
on_frame (GgStream *stream G_GNUC_UNUSED, GgFrame *frame, gpointer data)
{
  ViewCamera *camera = data;

  g_mutex_lock (&camera->lock);
  g_autoptr (GgFrame) previous G_GNUC_UNUSED = camera->latest;
  camera->latest = gg_frame_ref (frame);
  camera->n_frames++;
  learn_from_frame (camera, frame);
  g_cond_broadcast (&camera->has_frame);
  g_mutex_unlock (&camera->lock);
  pass_on_waiting (camera);
}

GgFrame *
await_frame (ViewCamera *camera, guint64 *number, GError **error)
{
  gint64 deadline_us = gg_deadline_us (PATIENCE_SECONDS * G_TIME_SPAN_SECOND);
  GG_HOLD (&camera->lock);

  while (camera->n_frames <= *number)
    if (camera->is_closing || !g_cond_wait_until (&camera->has_frame, &camera->lock, deadline_us)) {
      gg_set_error (error, GG_ERROR_TIMEOUT, "No frame came within %d s", PATIENCE_SECONDS);
      return NULL;
    }
  *number = camera->n_frames;
  return gg_frame_ref (camera->latest);
}

gboolean
set_extra_pipeline (ViewCamera *camera, const char *name, GgPipeline *pipeline, GError **error)
{
  if (camera->extra_name != NULL && (pipeline == NULL || !g_str_equal (name, camera->extra_name)))
    gg_stream_set_pipeline (camera->stream, camera->extra_name, NULL, NULL);
  g_free (camera->extra_name);
  g_free (camera->extra_text);
  camera->extra_name = pipeline != NULL ? g_strdup (name) : NULL;
  camera->extra_text = pipeline != NULL ? g_strdup (gg_pipeline_get_text (pipeline)) : NULL;
  return pipeline == NULL || gg_stream_set_pipeline (camera->stream, name, pipeline, error);
}

static gboolean
update_preview (ViewCamera *camera, Request *request G_GNUC_UNUSED, GError **error)
{
  g_mutex_lock (&camera->lock);
  gboolean is_timed = camera->n_timed >= N_TIMED_FRAMES ||
                      (camera->n_timed > 0 && gg_now_ns () > camera->changed_ns + TIMING_NS);
  g_autofree char *text =
      camera->is_watched && is_timed
          ? make_preview_text (get_shown_pipeline (camera)->text, &camera->shape)
          : NULL;
  camera->is_update_queued = FALSE;
  g_mutex_unlock (&camera->lock);

  if (g_strcmp0 (text, camera->extra_text) == 0)
    return TRUE;
  g_autofree char *name = make_preview_name (get_shown_pipeline (camera)->name);
  g_autoptr (GgPipeline) pipeline = text != NULL ? gg_pipeline_parse (text, NULL) : NULL;
  gboolean ok = set_extra_pipeline (camera, name, pipeline, error);
  /* So that a map which has been removed is not looked for again and again. */
  if (pipeline == NULL)
    camera->extra_text = g_steal_pointer (&text);
  return ok;
}

void
follow_watchers (ViewCamera *camera)
{
  for (guint i = camera->waiting->len; i-- > 0;)
    if (is_request_abandoned (camera->waiting->pdata[i]))
      g_ptr_array_remove_index (camera->waiting, i);

  GG_HOLD (&camera->lock);
  camera->is_watched =
      camera->waiting->len > 0 || g_get_monotonic_time () < camera->watched_until_us;
  if (!camera->is_update_queued)
    queue_action (camera, update_preview, NULL);
  camera->is_update_queued = TRUE;
}

gboolean
restart_stream (ViewCamera *camera, GError **error)
{
  GgState state = gg_stream_get_state (camera->stream);

  if (state != GG_STATE_FAILED && state != GG_STATE_ENDED)
    return TRUE;
  set_extra_pipeline (camera, NULL, NULL, NULL);
  g_mutex_lock (&camera->lock);
  forget_frames (camera);
  g_mutex_unlock (&camera->lock);
  return gg_stream_start (camera->stream, error);
}

/* The number of pipelines if there is none. */
static guint
find_pipeline (const ViewCamera *camera, const char *name)
{
  guint index = 0;

  while (index < camera->pipelines->len &&
         !g_str_equal (((NamedPipeline *) camera->pipelines->pdata[index])->name, name))
    index++;
  return index;
}

void
add_named_pipeline (ViewCamera *camera, const char *name, const char *text)
{
  g_ptr_array_add (camera->pipelines, g_memdup2 (&(NamedPipeline){g_strdup (name), g_strdup (text)},
                                                 sizeof (NamedPipeline)));
}

static void
note_pipeline (ViewCamera *camera, guint index, const char *name, const char *text)
{
  GG_HOLD (&camera->lock);

  if (index == camera->pipelines->len) {
    add_named_pipeline (camera, name, text);
  } else if (text == NULL) {
    g_ptr_array_remove_index (camera->pipelines, index);
  } else {
    NamedPipeline *named = camera->pipelines->pdata[index];
    g_free (named->text);
    named->text = g_strdup (text);
  }
  camera->shown = text != NULL ? index : 0;
  forget_frames (camera);
}

gboolean
set_named_pipeline (ViewCamera *camera, const char *name, const char *text, GError **error)
{
  guint index = find_pipeline (camera, name);

  if (!gg_text_is_name (name))
    return gg_fail (error, GG_ERROR_INVALID,
                    "A pipeline's name has 1 to 64 letters, digits, '_' and '-'");
  if (index == MAX_NAMED_PIPELINES)
    return gg_fail (error, GG_ERROR_LIMIT, "A camera has at most %d pipelines here",
                    MAX_NAMED_PIPELINES);
  g_autoptr (GgPipeline) pipeline = text != NULL ? gg_pipeline_parse (text, error) : NULL;
  if (text != NULL && pipeline == NULL)
    return FALSE;

  set_extra_pipeline (camera, NULL, NULL, NULL);
  if (!gg_stream_set_pipeline (camera->stream, name, pipeline, error))
    return FALSE;
  note_pipeline (camera, index, name, text);
  return restart_stream (camera, error);
}

gboolean
show_pipeline (ViewCamera *camera, const char *name, GError **error)
{
  guint index = find_pipeline (camera, name);

  if (index == camera->pipelines->len)
    return gg_fail (error, GG_ERROR_NOT_FOUND, "There is no pipeline \"%s\"", name);
  set_extra_pipeline (camera, NULL, NULL, NULL);
  GG_HOLD (&camera->lock);
  camera->shown = index;
  forget_frames (camera);
  return TRUE;
}

static void
free_named_pipeline (gpointer data)
{
  NamedPipeline *pipeline = data;

  g_free (pipeline->name);
  g_free (pipeline->text);
  g_free (pipeline);
}

static char *
make_title (GgSource *source)
{
  GgCamera *device = gg_source_get_camera (source);
  g_autofree char *vendor =
      device != NULL ? gg_camera_get (device, "DeviceVendorName", NULL) : NULL;
  g_autofree char *model = device != NULL ? gg_camera_get (device, "DeviceModelName", NULL) : NULL;

  return vendor != NULL && model != NULL
             ? g_strdup_printf ("%s %s at %s", vendor, model, gg_source_get_address (source))
             : g_strdup (gg_source_get_address (source));
}

ViewCamera *
new_view_camera (const char *name, GgStream *stream, const Folder *folder, struct View *view)
{
  ViewCamera *camera = g_new (ViewCamera, 1);

  *camera = (ViewCamera){.name = g_strdup (name),
                         .title = make_title (gg_stream_get_source (stream)),
                         .stream = gg_stream_ref (stream),
                         .folder = folder,
                         .view = view,
                         .control_thread = g_thread_pool_new (run_task, camera, 1, FALSE, NULL),
                         .picture_thread = g_thread_pool_new (send_picture, camera, 1, FALSE, NULL),
                         .waiting = g_ptr_array_new_with_free_func ((GDestroyNotify) drop_request),
                         .pipelines = g_ptr_array_new_with_free_func (free_named_pipeline)};
  g_mutex_init (&camera->lock);
  g_cond_init (&camera->has_frame);
  gg_stream_set_policy (stream, GG_POLICY_LATEST);
  gg_stream_attach (stream, NULL, on_frame, camera, NULL);
  return camera;
}

gboolean
close_view_camera (ViewCamera *camera, GError **error)
{
  g_mutex_lock (&camera->lock);
  camera->is_closing = TRUE;
  g_cond_broadcast (&camera->has_frame);
  g_mutex_unlock (&camera->lock);

  gg_stream_attach (camera->stream, NULL, NULL, NULL, NULL);
  g_ptr_array_set_size (camera->waiting, 0);
  g_thread_pool_free (camera->picture_thread, FALSE, TRUE);
  g_thread_pool_free (camera->control_thread, FALSE, TRUE);
  gg_stream_stop (camera->stream);
  return camera->recorder == NULL || gg_recorder_finish (camera->recorder, error);
}

void
free_view_camera (ViewCamera *camera)
{
  g_clear_pointer (&camera->recorder, gg_recorder_free);
  g_clear_pointer (&camera->latest, gg_frame_unref);
  gg_stream_unref (camera->stream);
  g_ptr_array_unref (camera->waiting);
  g_ptr_array_unref (camera->pipelines);
  g_cond_clear (&camera->has_frame);
  g_mutex_clear (&camera->lock);
  g_free (camera->name);
  g_free (camera->title);
  g_free (camera->extra_name);
  g_free (camera->extra_text);
  g_free (camera->recording);
  g_free (camera);
}
