#include "cli/saver.h"

#include "cli/average.h"
#include "frame/picture.h"
#include "platform/console.h"

#include <errno.h>
#include <unistd.h>

struct Saver {
  NamePattern *pattern; /* NULL for standard output */
  guint64 n_frames;
  char *first_path, *last_path;

  GThreadPool *writers;
  GError *failure; /* atomic; the first one */
  GgFrame *last;
  Average *average;
};

typedef struct {
  GgFrame *frame;
  char *path;
} Job;

gboolean
write_to_standard_output (GgFrame *frame, GError **error)
{
  GgImage *image = gg_frame_get_image (frame, NULL);
  GgPicture picture = gg_image_view (frame, image);
  g_autofree gpointer fitted G_GNUC_UNUSED = gg_image_fit_to_file (image, "", &picture);
  gsize size = gg_picture_get_bytes (&picture);

  for (gsize done = 0; done < size;) {
    gssize part =
        write (STDOUT_FILENO, (const guint8 *) picture.data + done, MIN (size - done, G_MAXINT));
    if (part < 0 && errno != EINTR)
      return gg_fail (error, gg_is_broken_pipe (errno) ? GG_ERROR_END_OF_STREAM : GG_ERROR_IO,
                      "Cannot write to standard output: %s", g_strerror (errno));
    done += (gsize) MAX (part, 0);
  }
  return TRUE;
}

static void
write_job (gpointer data, gpointer user_data)
{
  g_autofree Job *job = data;
  Saver *saver = user_data;
  GError *error = NULL;
  gboolean ok = job->path != NULL
                    ? gg_image_save (gg_frame_get_image (job->frame, NULL), job->path, &error)
                    : write_to_standard_output (job->frame, &error);

  if (!ok && !g_atomic_pointer_compare_and_exchange (&saver->failure, NULL, error))
    g_error_free (error);
  gg_frame_unref (job->frame);
  g_free (job->path);
}

static gboolean
set_up_standard_output (Saver *saver, const NamedCamera *camera, gboolean average, GError **error)
{
  if (camera->index >= 0 || average)
    return gg_fail (error, GG_ERROR_INVALID,
                    "Standard output takes the frames of one camera; name a file for %s",
                    average ? "their mean" : "several");
  if (gg_is_terminal (STDOUT_FILENO))
    return gg_fail (error, GG_ERROR_INVALID,
                    "Raw frames are not for a terminal; pipe them into a program");
  /* A reader that has had enough must not end a recording or leave a camera running. */
  gg_survive_broken_pipes ();
  saver->writers = g_thread_pool_new (write_job, saver, 1, FALSE, NULL);
  return TRUE;
}

static gboolean
set_up_files (Saver *saver, const char *pattern, const NamedCamera *camera, gboolean average,
              GError **error)
{
  if ((saver->pattern = name_pattern_new (pattern, camera, error)) == NULL)
    return FALSE;
  if (average)
    saver->average = average_new ();
  else if (name_pattern_varies (saver->pattern))
    saver->writers =
        g_thread_pool_new (write_job, saver, (int) g_get_num_processors (), FALSE, NULL);
  saver->first_path = name_pattern_fill (saver->pattern, NULL, 0);
  return gg_file_check_ending (saver->first_path, error) &&
         name_pattern_check_place (saver->pattern, error);
}

Saver *
saver_new (const char *pattern, const NamedCamera *camera, gboolean average, GError **error)
{
  Saver *saver = g_new0 (Saver, 1);

  if (!(is_standard_output (pattern) ? set_up_standard_output (saver, camera, average, error)
                                     : set_up_files (saver, pattern, camera, average, error)))
    g_clear_pointer (&saver, saver_free);
  return saver;
}

static void
wait_for_writers (Saver *saver)
{
  if (saver->writers != NULL)
    g_thread_pool_free (g_steal_pointer (&saver->writers), FALSE, TRUE);
}

void
saver_free (Saver *saver)
{
  wait_for_writers (saver);
  g_clear_pointer (&saver->last, gg_frame_unref);
  g_clear_pointer (&saver->average, average_free);
  g_clear_pointer (&saver->pattern, name_pattern_free);
  g_clear_error (&saver->failure);
  g_free (saver->first_path);
  g_free (saver->last_path);
  g_free (saver);
}

static gboolean
check_writers (Saver *saver, GError **error)
{
  const GError *failure = g_atomic_pointer_get (&saver->failure);

  if (failure != NULL)
    g_propagate_error (error, g_error_copy (failure));
  return failure == NULL;
}

static gboolean
choose_path (Saver *saver, GgFrame *frame, guint64 number, GError **error)
{
  GgImage *image = gg_frame_get_image (frame, NULL);
  GgPicture picture = gg_image_view (frame, image);

  g_free (saver->last_path);
  saver->last_path = name_pattern_fill (saver->pattern, frame, number);
  if (saver->n_frames > 0)
    return saver->writers == NULL ||
           name_pattern_make_folders (saver->pattern, saver->last_path, error);

  /* Now rather than at the end of a long run. */
  g_autofree gpointer fitted G_GNUC_UNUSED =
      gg_image_fit_to_file (image, saver->last_path, &picture);
  g_free (saver->first_path);
  saver->first_path = g_strdup (saver->last_path);
  return gg_file_check_fit (saver->first_path, &picture, error) &&
         name_pattern_make_folders (saver->pattern, saver->first_path, error);
}

gboolean
saver_add (Saver *saver, GgFrame *frame, guint64 number, GError **error)
{
  GgPicture picture = gg_image_view (frame, gg_frame_get_image (frame, NULL));

  if ((saver->pattern != NULL && !choose_path (saver, frame, number, error)) ||
      (saver->average != NULL && !average_add (saver->average, &picture, error)))
    return FALSE;

  saver->n_frames++;
  if (saver->writers != NULL) {
    /* The stream's slots bound this queue, as each job holds one. */
    Job job = {gg_frame_ref (frame), g_strdup (saver->last_path)};
    g_thread_pool_push (saver->writers, g_memdup2 (&job, sizeof job), NULL);
  } else if (saver->average == NULL) {
    g_clear_pointer (&saver->last, gg_frame_unref);
    saver->last = gg_frame_ref (frame);
  }
  return check_writers (saver, error);
}

gboolean
saver_finish (Saver *saver, GError **error)
{
  const char *first = saver->first_path;

  wait_for_writers (saver);
  if (saver->n_frames == 0)
    return gg_fail (error, GG_ERROR_TIMEOUT, "No frame came, so %s was not written",
                    first != NULL ? first : "standard output");
  if (saver->pattern == NULL)
    return g_error_matches (saver->failure, GG_ERROR, GG_ERROR_END_OF_STREAM) ||
           check_writers (saver, error);
  if (!check_writers (saver, error) ||
      (saver->last != NULL &&
       !gg_image_save (gg_frame_get_image (saver->last, NULL), first, error)) ||
      (saver->average != NULL && !average_save (saver->average, first, error)))
    return FALSE;

  if (saver->average != NULL)
    say ("Saved the mean of %" G_GUINT64_FORMAT " frames as %s\n", saver->n_frames, first);
  else if (saver->n_frames == 1)
    say ("Saved %s\n", first);
  else if (saver->last != NULL)
    say ("Saved the last frame as %s\n", first);
  else
    say ("Saved %s to %s\n", first, saver->last_path);
  return TRUE;
}
