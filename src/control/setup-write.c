/* Writing a set-up file. */
#include "control/setup.h"

#include "address/paths.h"
#include "base/error.h"
#include "base/path.h"

#include <gpugrab/gio.h>

static void
add_features (GKeyFile *file, const GgCameraSetup *camera)
{
  g_autofree char *group = g_strconcat ("features ", camera->name, NULL);

  for (guint i = 0; i < camera->features->len; i++) {
    const GgAssignment *feature = camera->features->pdata[i];
    g_autoptr (GString) key = g_string_new (feature->name);

    for (guint k = 0; feature->selection != NULL && k < feature->selection->len; k++) {
      const GgAssignment *choice = feature->selection->pdata[k];
      g_string_append_printf (key, " %s%s:%s%s", k == 0 ? "{" : "", choice->name, choice->value,
                              k + 1 == feature->selection->len ? "}" : "");
    }
    /* A camera's names must not become the file's syntax. */
    g_strdelimit (key->str, "=[]#\r\n", '?');
    g_key_file_set_string (file, group, key->str, feature->value);
  }
}

static void
add_camera (GKeyFile *file, const GgCameraSetup *camera, const char *folder)
{
  g_autofree char *group = g_strconcat ("camera ", camera->name, NULL);
  g_autofree char *pipelines = g_strconcat ("pipelines ", camera->name, NULL);
  g_autofree char *address = gg_address_move_path (camera->address, gg_path_shorten, folder);

  g_key_file_set_string (file, group, "address", address);
  if (camera->has_direct_receiver)
    g_key_file_set_string (file, group, "receiver", "direct");
  if (camera->feature_file != NULL) {
    g_autofree char *path = gg_path_shorten (camera->feature_file, folder);
    g_key_file_set_string (file, group, "feature_file", path);
  }
  if (camera->auto_exposure != NULL)
    g_key_file_set_string (file, group, "auto_exposure", camera->auto_exposure);
  for (guint i = 0; i < camera->pipelines->len; i++) {
    const GgAssignment *pipeline = camera->pipelines->pdata[i];
    g_autofree char *text = gg_pipeline_move_paths (pipeline->value, gg_path_shorten, folder, NULL);
    g_key_file_set_string (file, pipelines, pipeline->name, text != NULL ? text : pipeline->value);
  }
}

gboolean
gg_setup_save (GgSetup *setup, const char *path, GError **error)
{
  g_return_val_if_fail (setup != NULL && path != NULL, FALSE);
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  g_autofree char *folder = g_path_get_dirname (absolute);
  g_autoptr (GFile) place = g_file_new_for_path (absolute);
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autoptr (GError) cause = NULL;
  gsize size = 0;

  g_key_file_set_integer (file, "gpugrab", "version", GG_SETUP_VERSION);
  /* The long lists of features come last, for those who read the file. */
  for (guint i = 0; i < setup->cameras->len; i++)
    add_camera (file, setup->cameras->pdata[i], folder);
  for (guint i = 0; i < setup->cameras->len; i++)
    add_features (file, setup->cameras->pdata[i]);

  g_autofree char *text = g_key_file_to_data (file, &size, NULL);
  if (setup->cameras->len == 0 || !g_utf8_validate (text, -1, NULL))
    return gg_fail (error, GG_ERROR_INVALID, "Cannot write %s: %s", path,
                    setup->cameras->len == 0 ? "the set-up has no camera"
                                             : "a path in it is not UTF-8; rename that file");
  return g_file_replace_contents (place, text, size, NULL, TRUE, G_FILE_CREATE_NONE, NULL, NULL,
                                  &cause) ||
         gg_fail (error, GG_ERROR_IO, "Cannot write %s: %s", path, cause->message);
}
