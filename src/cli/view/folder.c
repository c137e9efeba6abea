#include "cli/view/folder.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "pipeline/words.h"

#include <stdlib.h>

gboolean
open_folder (Folder *folder, const char *path, GError **error)
{
  folder->trusted_words = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  folder->path = g_file_test (path, G_FILE_TEST_IS_DIR) ? realpath (path, NULL) : NULL;
  return folder->path != NULL ||
         gg_fail (error, GG_ERROR_IO, "There is no folder %s; make it, or name another", path);
}

void
clear_folder (Folder *folder)
{
  g_clear_pointer (&folder->trusted_words, g_hash_table_unref);
  free (folder->path);
}

char *
trust_pipeline (Folder *folder, const char *text, GError **error)
{
  g_autofree char *moved = gg_pipeline_move_paths (text, g_canonicalize_filename, NULL, error);
  g_auto (GStrv) words = moved != NULL ? gg_pipeline_split (moved, error) : NULL;

  for (char **word = words; words != NULL && *word != NULL; word++)
    g_hash_table_add (folder->trusted_words, g_strdup (*word));
  return words != NULL ? g_steal_pointer (&moved) : NULL;
}

/* `path` is absolute. A link counts by where it leads, and one that leads nowhere is outside. */
static gboolean
is_inside (const Folder *folder, const char *path)
{
  g_autofree char *parent = g_path_get_dirname (path);
  gboolean is_new = !g_file_test (path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
  g_autofree char *real = realpath (is_new ? parent : path, NULL);
  g_autofree char *short_path = real != NULL ? gg_path_shorten (real, folder->path) : NULL;

  return short_path != NULL && !g_path_is_absolute (short_path) &&
         (is_new || g_file_test (real, G_FILE_TEST_IS_REGULAR));
}

char *
admit_path (const Folder *folder, const char *name, GError **error)
{
  g_autofree char *path = g_canonicalize_filename (name, folder->path);

  if (is_inside (folder, path))
    return g_steal_pointer (&path);
  gg_set_error (error, GG_ERROR_INVALID,
                "%s is no file inside %s, the one folder that this page may use", name,
                folder->path);
  return NULL;
}

static gboolean
admit_word (const Folder *folder, const char *word, GError **error)
{
  if (g_hash_table_contains (folder->trusted_words, word))
    return TRUE;
  if (gg_word_get_value (word, "stage") != NULL)
    return gg_fail (error, GG_ERROR_INVALID,
                    "%s would load code, which this page may not; give it to `gpugrab view` with "
                    "--pipeline",
                    word);

  g_autofree char *path = gg_word_dup_path (word);
  g_autofree char *admitted = path != NULL ? admit_path (folder, path, error) : NULL;
  return path == NULL || admitted != NULL;
}

char *
admit_pipeline (const Folder *folder, const char *text, GError **error)
{
  g_autofree char *moved =
      gg_pipeline_move_paths (text, g_canonicalize_filename, folder->path, error);
  /* These are the very words that the parser will see. */
  g_auto (GStrv) words = moved != NULL ? gg_pipeline_split (moved, error) : NULL;

  for (char **word = words; words != NULL && *word != NULL; word++)
    if (!admit_word (folder, *word, error))
      return NULL;
  return words != NULL ? g_steal_pointer (&moved) : NULL;
}

char *
shorten_pipeline (const Folder *folder, const char *text)
{
  return gg_pipeline_move_paths (text, gg_path_shorten, folder->path, NULL);
}

char *
make_timed_path (const Folder *folder, const char *name, const char *kind, const char *ending)
{
  g_autofree char *time = gg_text_from_utc_ns (gg_now_utc_ns (), TRUE);

  return g_strdup_printf ("%s/%s-%s%s%s%s", folder->path, name, kind != NULL ? kind : "",
                          kind != NULL ? "-" : "", time, ending);
}
