/* A camera on the page. Its stream is the one that a program would run, with one pipeline more
 * while somebody watches. The main context only notes each frame. A control thread makes all calls
 * that block, one at a time, and a picture thread answers with the newest frame. */
#pragma once

#include "cli/view/folder.h"
#include "cli/view/preview.h"
#include "cli/view/server.h"

/* The last of a stream's 16 is for the preview. */
#define MAX_NAMED_PIPELINES 15
#define CALIBRATION_NAME "for a calibration"
#define N_TIMED_FRAMES 5

typedef struct {
  char *name, *text; /* with absolute paths */
} NamedPipeline;

typedef struct ViewCamera ViewCamera;

/* On the control thread. `request` is NULL for work of the camera's own. */
typedef gboolean Action (ViewCamera *camera, Request *request, GError **error);

struct ViewCamera {
  char *name, *title;
  GgStream *stream;
  const Folder *folder;
  struct View *view;
  GThreadPool *control_thread, *picture_thread;

  /* The main context's. */
  GPtrArray *waiting; /* requests for the next picture */
  gint64 watched_until_us;

  /* The control thread's. */
  char *extra_name, *extra_text; /* of the pipeline that it has added, or has failed to */

  GMutex lock; /* guards the rest; only the control thread changes the first four */
  GPtrArray *pipelines;
  guint shown;
  GgRecorder *recorder;
  char *recording;

  GCond has_frame;
  GgFrame *latest;
  guint64 n_frames;
  gboolean is_closing, is_watched, is_update_queued;

  /* Learnt from the frames since the last change, while they have no preview. */
  gint64 changed_ns;
  gboolean has_new_features;
  OutputShape shape;
  GgFormat format;
  guint n_timed;
  gint64 kernels_ns[N_TIMED_FRAMES];
};

/* The stream has not started, and has the pipelines that add_named_pipeline() is then told of. */
ViewCamera *new_view_camera (const char *name, GgStream *stream, const Folder *folder,
                             struct View *view);
void add_named_pipeline (ViewCamera *camera, const char *name, const char *text);

/* Ends its threads' work, and finishes a recording. */
gboolean close_view_camera (ViewCamera *camera, GError **error);
void free_view_camera (ViewCamera *camera);

/* For the main context. Both take the request. */
void queue_action (ViewCamera *camera, Action *action, Request *request);
void queue_picture (ViewCamera *camera, Request *request);

/* The same, a few times a second: adds or removes the preview. */
void follow_watchers (ViewCamera *camera);

/* For the control thread. */

static inline const NamedPipeline *
get_shown_pipeline (const ViewCamera *camera)
{
  return camera->pipelines->pdata[camera->shown];
}

/* Replaces the extra pipeline, or removes it if `pipeline` is NULL. */
gboolean set_extra_pipeline (ViewCamera *camera, const char *name, GgPipeline *pipeline,
                             GError **error);

/* Adds or replaces one, or removes it if `text` is NULL. The text must have been admitted. */
gboolean set_named_pipeline (ViewCamera *camera, const char *name, const char *text,
                             GError **error);
gboolean show_pipeline (ViewCamera *camera, const char *name, GError **error);

/* Starts a stream that has failed or ended. */
gboolean restart_stream (ViewCamera *camera, GError **error);

/* Waits for a frame after the one called `*number`, which it updates. (transfer full) */
GgFrame *await_frame (ViewCamera *camera, guint64 *number, GError **error);

/* For any thread. The kernels' median time, or -1; it needs the lock. */
gint64 find_kernels_ns (const ViewCamera *camera);
