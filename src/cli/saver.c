#include "cli/saver.h"

#include "cli/average.h"
#include "cli/images.h"

#include <string.h>

struct Saver {
  /* The name around the frame's number. The user's text never serves as a format. */
  GString *before, *after;
  int n_digits; /* -1 if the name has no number */
  guint64 n_frames, first_number, last_number;

  GThreadPool *writers;
  GError *failure; /* atomic; the first one */
  GgFrame *last;
  Average *average;
};

typedef struct {
  GgFrame *frame;
  char *path;
} Job;

static gboolean
read_pattern (Saver *saver, const char *pattern, GError **error)
{
  for (const char *at = pattern; *at != '\0'; at++) {
    gsize n_digits = strspn (at + 1, "0123456789");

    if (*at != '%' || at[1] == '%') {
      g_string_append_c (saver->n_digits < 0 ? saver->before : saver->after, *at);
      at += *at == '%';
    } else if (at[1 + n_digits] == 'd' && n_digits <= 3 && saver->n_digits < 0) {
      saver->n_digits = (int) MIN (g_ascii_strtoull (at + 1, NULL, 10), 20);
      at += 1 + n_digits;
    } else {
      return gg_fail (
          error, GG_ERROR_INVALID,
          "--out %s: a name takes one %%d or %%04d for the frame's number, and %%%% for a "
          "percent sign",
          pattern);
    }
  }
  return TRUE;
}

static char *
make_path (const Saver *saver, guint64 number)
{
  if (saver->n_digits < 0)
    return g_strdup (saver->before->str);
  return g_strdup_printf ("%s%0*" G_GUINT64_FORMAT "%s", saver->before->str, saver->n_digits,
                          number, saver->after->str);
}

static void
write_job (gpointer data, gpointer user_data)
{
  g_autofree Job *job = data;
  Saver *saver = user_data;
  GError *error = NULL;

  if (!save_frame (job->frame, job->path, &error) &&
      !g_atomic_pointer_compare_and_exchange (&saver->failure, NULL, error))
    g_error_free (error);
  gg_frame_unref (job->frame);
  g_free (job->path);
}

static gboolean
set_up (Saver *saver, const char *pattern, int camera, gboolean average, GError **error)
{
  if (!read_pattern (saver, pattern, error))
    return FALSE;
  if (camera >= 0) {
    const char *slash = strrchr (saver->before->str, '/');
    g_autofree char *prefix = g_strdup_printf ("camera%d-", camera);
    g_string_insert (saver->before, slash != NULL ? slash + 1 - saver->before->str : 0, prefix);
  }

  if (average)
    saver->average = average_new ();
  else if (saver->n_digits >= 0)
    saver->writers =
        g_thread_pool_new (write_job, saver, (int) g_get_num_processors (), FALSE, NULL);
  g_autofree char *first = make_path (saver, 0);
  return gg_file_check_writable (first, error);
}

Saver *
saver_new (const char *pattern, int camera, gboolean average, GError **error)
{
  Saver *saver = g_new (Saver, 1);

  *saver = (Saver){.before = g_string_new (NULL), .after = g_string_new (NULL), .n_digits = -1};
  if (!set_up (saver, pattern, camera, average, error))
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
  g_clear_error (&saver->failure);
  g_string_free (saver->before, TRUE);
  g_string_free (saver->after, TRUE);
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

gboolean
saver_add (Saver *saver, GgFrame *frame, guint64 number, GError **error)
{
  GgPicture picture = view_image (frame, gg_frame_get_image (frame, NULL));
  g_autofree char *path = make_path (saver, number);

  /* Now rather than at the end of a long run. */
  if (saver->n_frames == 0 && !gg_file_check_fit (path, &picture, error))
    return FALSE;
  if (saver->average != NULL && !average_add (saver->average, &picture, error))
    return FALSE;

  if (saver->n_frames++ == 0)
    saver->first_number = number;
  saver->last_number = number;
  if (saver->writers != NULL) {
    /* The stream's slots bound this queue, as each job holds one. */
    Job job = {gg_frame_ref (frame), g_steal_pointer (&path)};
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
  g_autofree char *first = make_path (saver, saver->first_number),
                  *last = make_path (saver, saver->last_number);

  wait_for_writers (saver);
  if (saver->n_frames == 0)
    return gg_fail (error, GG_ERROR_TIMEOUT, "No frame came, so %s was not written", first);
  if (!check_writers (saver, error) ||
      (saver->last != NULL && !save_frame (saver->last, first, error)) ||
      (saver->average != NULL && !average_save (saver->average, first, error)))
    return FALSE;

  if (saver->average != NULL)
    say ("Saved the mean of %" G_GUINT64_FORMAT " frames as %s\n", saver->n_frames, first);
  else if (saver->n_frames == 1)
    say ("Saved %s\n", first);
  else if (saver->last != NULL)
    say ("Saved the last frame as %s\n", first);
  else
    say ("Saved %s to %s\n", first, last);
  return TRUE;
}
