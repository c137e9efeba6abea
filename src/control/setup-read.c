/* Reading a set-up file, and opening a stream by one. */
#include "control/setup.h"

#include "base/error.h"
#include "base/names.h"
#include "base/text-file.h"
#include "base/text.h"
#include "camera/feature-file.h"
#include "control/exposure-settings.h"

#include <gpugrab/gpugrab.h>
#include <string.h>

typedef struct {
  GgSetup *setup;
  GKeyFile *file;
  const char *folder;
  GgCameraSetup *camera; /* that the group is about */
  gboolean has_version;
} Reader;

typedef gboolean KeyReader (Reader *reader, const char *key, const char *value, GError **error);

static gboolean
read_header_key (Reader *reader, const char *key, const char *value, GError **error)
{
  gint64 version = 0;

  /* A later version may have more keys, and its number is the better reason. */
  if (g_ascii_strcasecmp (key, "version") != 0)
    return TRUE;
  reader->has_version = TRUE;
  if (!gg_text_to_integer (value, &version) || version < 1)
    return gg_fail (error, GG_ERROR_INVALID, "\"%.40s\" is no version", value);
  return version == GG_SETUP_VERSION ||
         gg_fail (error, GG_ERROR_UNSUPPORTED,
                  "it is of version %s, and this gpugrab reads %d; use a later one", value,
                  GG_SETUP_VERSION);
}

static gboolean
read_camera_key (Reader *reader, const char *key, const char *value, GError **error)
{
  static const char *const keys[] = {"address", "receiver", "feature_file", "auto_exposure", NULL};
  GgCameraSetup *camera = reader->camera;
  GgExposureSettings checked;
  gboolean is_on = FALSE;

  switch (gg_text_find (key, keys)) {
  case 0:
    gg_camera_setup_set_address (camera, value, reader->folder);
    return TRUE;
  case 1:
    camera->has_direct_receiver = gg_text_find (value, gg_receiver_names) == GG_RECEIVER_DIRECT;
    return gg_text_find (value, gg_receiver_names) >= 0 ||
           gg_fail (error, GG_ERROR_INVALID, "expected aravis or direct, not \"%.40s\"", value);
  case 2:
    if (value[0] != '\0')
      camera->feature_file = g_canonicalize_filename (value, reader->folder);
    return TRUE;
  case 3:
    if (value[0] == '\0' || (gg_text_to_boolean (value, &is_on) && !is_on))
      return TRUE;
    camera->auto_exposure = g_strdup (value);
    return gg_exposure_settings_parse (value, &checked, error);
  default:
    return gg_fail (error, GG_ERROR_INVALID,
                    "there is no such key; did you mean %s? A feature goes under [features %s]",
                    gg_text_nearest (key, keys), camera->name);
  }
}

static gboolean
read_feature_key (Reader *reader, const char *key, const char *value, GError **error)
{
  const char *open = strchr (key, '{');
  g_autofree char *name = g_strchomp (g_strndup (key, strcspn (key, "{")));
  GPtrArray *selection = open != NULL && g_str_has_suffix (key, "}")
                             ? gg_selection_parse (open + 1, strlen (open) - 2)
                             : NULL;

  gg_assignments_add (reader->camera->features, 0, name, value)->selection = selection;
  return open == NULL || selection != NULL ||
         gg_fail (error, GG_ERROR_INVALID, "write a selection as in Gain {GainSelector:Red}=3");
}

static gboolean
read_pipeline_key (Reader *reader, const char *key, const char *value, GError **error)
{
  return gg_camera_setup_add_pipeline (reader->camera, key, value, reader->folder, error);
}

/* `seen` has the keys of all groups so far, which may be the same but for their letter case. */
static gboolean
read_group (Reader *reader, const char *group, KeyReader *read_key, GHashTable *seen,
            GError **error)
{
  g_auto (GStrv) keys = g_key_file_get_keys (reader->file, group, NULL, NULL);

  for (char **key = keys; *key != NULL; key++) {
    g_autoptr (GError) cause = NULL;
    g_autofree char *value = g_key_file_get_string (reader->file, group, *key, &cause);
    g_autofree char *lower = g_ascii_strdown (*key, -1);
    g_autofree char *lower_group = g_ascii_strdown (group, -1);

    if (cause != NULL)
      gg_set_error (error, GG_ERROR_INVALID, "%s; write a backslash twice", cause->message);
    else if (!g_hash_table_add (seen, g_strconcat (lower_group, "]", lower, NULL)))
      gg_set_error (error, GG_ERROR_INVALID, "it is given twice%s",
                    read_key == read_feature_key
                        ? "; write a selection as in Gain {GainSelector:Red}=3"
                        : "");
    else if (read_key (reader, *key, g_strstrip (value), error))
      continue;
    gg_prefix_error (error, "[%s] %s: ", group, *key);
    return FALSE;
  }
  return TRUE;
}

static gboolean
choose_camera (Reader *reader, const char *group, const char *name, gboolean declares,
               GError **error)
{
  guint index = 0;

  if (gg_setup_find_camera (reader->setup, name, &index, NULL) &&
      g_ascii_strcasecmp (name, gg_setup_get_camera_name (reader->setup, index)) == 0)
    reader->camera = reader->setup->cameras->pdata[index];
  else if (declares)
    reader->camera = gg_setup_reset_camera (reader->setup, name, &index, error);
  else
    return gg_fail (error, GG_ERROR_INVALID, "there is [%s], but no [camera %s]", group, name);
  return reader->camera != NULL;
}

/* Reads the groups kind by kind, so their order does not matter. */
static gboolean
read_groups (Reader *reader, GError **error)
{
  static const char *const kinds[] = {"gpugrab", "camera", "features", "pipelines", NULL};
  static KeyReader *const key_readers[] = {read_header_key, read_camera_key, read_feature_key,
                                           read_pipeline_key};
  g_auto (GStrv) groups = g_key_file_get_groups (reader->file, NULL);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (int kind = 0; kinds[kind] != NULL; kind++) {
    for (char **group = groups; *group != NULL; group++) {
      g_autofree char *title = g_strstrip (g_strdup (*group));
      g_autofree char *word = g_strndup (title, strcspn (title, " "));
      const char *name = g_strchug (title + strlen (word));
      int found = gg_text_find (word, kinds);

      if (found < 0 && kind == 1)
        return gg_fail (error, GG_ERROR_INVALID,
                        "[%s] is not [camera NAME], [features NAME] or [pipelines NAME]", *group);
      if (found == kind && ((kind > 0 && !choose_camera (reader, *group, name, kind == 1, error)) ||
                            !read_group (reader, *group, key_readers[kind], seen, error)))
        return FALSE;
    }
    if (!reader->has_version)
      return gg_fail (error, GG_ERROR_INVALID,
                      "it is no set-up file, which begins with [gpugrab] and version=%d",
                      GG_SETUP_VERSION);
  }
  return TRUE;
}

static gboolean
check_cameras (GgSetup *setup, GError **error)
{
  for (guint i = 0; i < setup->cameras->len; i++) {
    const GgCameraSetup *camera = setup->cameras->pdata[i];
    if (camera->address == NULL || camera->address[0] == '\0')
      return gg_fail (error, GG_ERROR_INVALID, "[camera %s] has no address", camera->name);
  }
  return setup->cameras->len > 0 || gg_fail (error, GG_ERROR_INVALID, "it has no [camera NAME]");
}

/* GKeyFile takes neither a lone carriage return nor a title, which is any text above the first
 * group that has no "=". */
static char *
tidy (char *text)
{
  gsize above = strcspn (text, "[=");

  g_strdelimit (text, "\r", '\n');
  return text[above] == '[' && (above == 0 || text[above - 1] == '\n') ? text + above : text;
}

GgSetup *
gg_setup_load (const char *path, GError **error)
{
  g_return_val_if_fail (path != NULL, NULL);
  g_autofree char *text = gg_text_file_read (path, "a set-up file", error);
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  g_autofree char *folder = g_path_get_dirname (absolute);
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autoptr (GgSetup) setup = gg_setup_new ();
  g_autoptr (GError) cause = NULL;

  if (text == NULL)
    return NULL;
  if (!g_key_file_load_from_data (file, tidy (text), (gsize) -1, G_KEY_FILE_KEEP_TRANSLATIONS,
                                  &cause))
    gg_set_error (error, GG_ERROR_INVALID, "%.300s", cause->message);
  else if (read_groups (&(Reader){.setup = setup, .file = file, .folder = folder}, error) &&
           check_cameras (setup, error))
    return g_steal_pointer (&setup);
  gg_prefix_error (error, "Cannot use %s: ", path);
  return NULL;
}

GgStream *
gg_stream_new_from_setup (const char *path, const char *camera, GError **error)
{
  g_autoptr (GgSetup) setup = gg_setup_load (path, error);
  guint index = 0;

  if (setup == NULL || !gg_setup_find_camera (setup, camera, &index, error))
    return NULL;
  g_autoptr (GgSource) source = gg_source_open (gg_setup_get_address (setup, index), error);
  g_autoptr (GgStream) stream = source != NULL ? gg_stream_new (source, NULL) : NULL;
  return stream != NULL && gg_setup_apply (setup, index, stream, error) ? g_steal_pointer (&stream)
                                                                        : NULL;
}
