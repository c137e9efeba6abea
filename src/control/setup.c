/* From streams to a set-up, and back. */
#include "control/setup.h"

#include "address/paths.h"
#include "base/error.h"
#include "base/text.h"
#include "camera/camera.h"
#include "frame/frame.h"

#include <gpugrab/gpugrab.h>

#define MAX_CAMERAS 64

static void
free_camera (gpointer data)
{
  GgCameraSetup *camera = data;

  g_free (camera->name);
  g_free (camera->address);
  g_free (camera->feature_file);
  g_free (camera->auto_exposure);
  g_ptr_array_unref (camera->features);
  g_ptr_array_unref (camera->pipelines);
  g_free (camera);
}

GgSetup *
gg_setup_new (void)
{
  GgSetup *setup = g_new (GgSetup, 1);
  setup->cameras = g_ptr_array_new_with_free_func (free_camera);
  return setup;
}

void
gg_setup_free (GgSetup *setup)
{
  g_return_if_fail (setup != NULL);
  g_ptr_array_unref (setup->cameras);
  g_free (setup);
}

static GgCameraSetup *
get_camera (GgSetup *setup, guint index)
{
  return setup->cameras->pdata[index];
}

guint
gg_setup_get_camera_count (GgSetup *setup)
{
  g_return_val_if_fail (setup != NULL, 0);
  return setup->cameras->len;
}

const char *
gg_setup_get_camera_name (GgSetup *setup, guint camera)
{
  g_return_val_if_fail (camera < gg_setup_get_camera_count (setup), NULL);
  return get_camera (setup, camera)->name;
}

const char *
gg_setup_get_address (GgSetup *setup, guint camera)
{
  g_return_val_if_fail (camera < gg_setup_get_camera_count (setup), NULL);
  return get_camera (setup, camera)->address;
}

static GgAssignment
get_pipeline (GgSetup *setup, guint camera, guint index)
{
  g_return_val_if_fail (camera < gg_setup_get_camera_count (setup), (GgAssignment){0});
  const GPtrArray *pipelines = get_camera (setup, camera)->pipelines;
  return index < pipelines->len ? *(GgAssignment *) pipelines->pdata[index] : (GgAssignment){0};
}

const char *
gg_setup_get_pipeline_name (GgSetup *setup, guint camera, guint index)
{
  return get_pipeline (setup, camera, index).name;
}

const char *
gg_setup_get_pipeline_text (GgSetup *setup, guint camera, guint index)
{
  return get_pipeline (setup, camera, index).value;
}

/* The number of cameras if there is none. */
static guint
find_name (GgSetup *setup, const char *name)
{
  guint index = 0;

  while (index < setup->cameras->len &&
         g_ascii_strcasecmp (get_camera (setup, index)->name, name) != 0)
    index++;
  return index;
}

gboolean
gg_setup_find_camera (GgSetup *setup, const char *name, guint *camera, GError **error)
{
  g_return_val_if_fail (setup != NULL && camera != NULL, FALSE);
  g_autoptr (GString) names = g_string_new (NULL);
  g_autofree char *address =
      name != NULL ? gg_address_move_path (name, g_canonicalize_filename, NULL) : NULL;
  guint n_found = 0;

  if (name != NULL && (*camera = find_name (setup, name)) < setup->cameras->len)
    return TRUE;
  for (guint i = 0; i < setup->cameras->len; i++) {
    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", get_camera (setup, i)->name);
    if (name == NULL || g_ascii_strcasecmp (get_camera (setup, i)->address, address) == 0) {
      *camera = i;
      n_found++;
    }
  }
  if (n_found > 1)
    return gg_fail (error, GG_ERROR_INVALID, "The set-up has several cameras; name one of %s",
                    names->str);
  return n_found == 1 ||
         gg_fail (error, GG_ERROR_NOT_FOUND, "The set-up has no camera \"%s\", only %s",
                  name != NULL ? name : "", names->len > 0 ? names->str : "none");
}

static gboolean
check_name (const char *what, const char *name, GError **error)
{
  return gg_text_is_name (name) ||
         gg_fail (error, GG_ERROR_INVALID,
                  "A %s's name has 1 to 64 letters, digits, '_' and '-', unlike \"%.80s\"", what,
                  name);
}

GgCameraSetup *
gg_setup_reset_camera (GgSetup *setup, const char *name, guint *index, GError **error)
{
  *index = find_name (setup, name);
  if (!check_name ("camera", name, error) ||
      !(*index < MAX_CAMERAS ||
        gg_fail (error, GG_ERROR_LIMIT, "A set-up has at most %d cameras", MAX_CAMERAS)))
    return NULL;

  GgCameraSetup *camera = g_new (GgCameraSetup, 1);
  *camera = (GgCameraSetup){.name = g_strdup (name),
                            .features = gg_assignments_new (),
                            .pipelines = gg_assignments_new ()};
  if (*index < setup->cameras->len)
    g_ptr_array_remove_index (setup->cameras, *index);
  g_ptr_array_insert (setup->cameras, (gint) *index, camera);
  return camera;
}

void
gg_camera_setup_set_address (GgCameraSetup *camera, const char *address, const char *folder)
{
  g_free (camera->address);
  camera->address = gg_address_move_path (address, g_canonicalize_filename, folder);
}

gboolean
gg_camera_setup_add_pipeline (GgCameraSetup *camera, const char *name, const char *text,
                              const char *folder, GError **error)
{
  if (!check_name ("pipeline", name, error))
    return FALSE;
  if (camera->pipelines->len == GG_MAX_PIPELINES)
    return gg_fail (error, GG_ERROR_LIMIT, "A camera has at most %d pipelines", GG_MAX_PIPELINES);
  for (guint i = 0; i < camera->pipelines->len; i++)
    if (g_str_equal (((GgAssignment *) camera->pipelines->pdata[i])->name, name))
      return gg_fail (error, GG_ERROR_INVALID, "There is a pipeline \"%s\" already", name);

  g_autofree char *moved = gg_pipeline_move_paths (text, g_canonicalize_filename, folder, error);
  if (moved != NULL)
    gg_assignments_add (camera->pipelines, 0, name, moved);
  return moved != NULL;
}

gboolean
gg_setup_add_pipeline (GgSetup *setup, guint camera, const char *name, const char *text,
                       GError **error)
{
  g_return_val_if_fail (camera < gg_setup_get_camera_count (setup) && name && text, FALSE);
  return gg_camera_setup_add_pipeline (get_camera (setup, camera), name, text, NULL, error);
}

gboolean
gg_setup_add_camera (GgSetup *setup, const char *name, GgStream *stream, guint *camera,
                     GError **error)
{
  g_return_val_if_fail (setup != NULL && name != NULL && stream != NULL && camera != NULL, FALSE);
  GgSource *source = gg_stream_get_source (stream);
  GgCamera *device = gg_source_get_camera (source);

  if (device == NULL && gg_source_get_replay (source) == NULL)
    return gg_fail (error, GG_ERROR_INVALID, "A feed has no address for a set-up");
  g_autoptr (GPtrArray) features =
      device != NULL ? gg_camera_collect_settings (device, error) : gg_assignments_new ();
  GgCameraSetup *added =
      features != NULL ? gg_setup_reset_camera (setup, name, camera, error) : NULL;
  if (added == NULL)
    return FALSE;

  gg_camera_setup_set_address (added, gg_source_get_address (source), NULL);
  added->auto_exposure = gg_stream_dup_auto_exposure (stream);
  added->has_direct_receiver =
      device != NULL && gg_camera_get_receiver (device) == GG_RECEIVER_DIRECT;
  g_ptr_array_extend_and_steal (added->features, g_steal_pointer (&features));
  return TRUE;
}

gboolean
gg_setup_apply_features (GgSetup *setup, guint camera, GgCamera *device, GError **error)
{
  g_return_val_if_fail (camera < gg_setup_get_camera_count (setup) && device != NULL, FALSE);
  const GgCameraSetup *wanted = get_camera (setup, camera);

  return (!wanted->has_direct_receiver ||
          gg_camera_set_receiver (device, GG_RECEIVER_DIRECT, error)) &&
         (wanted->feature_file == NULL ||
          gg_camera_load_features (device, wanted->feature_file, GG_LOAD_DEFAULT, error)) &&
         (wanted->features->len == 0 ||
          gg_camera_apply (device, wanted->features, GG_LOAD_DEFAULT, error));
}

/* The file's first pipeline becomes the stream's first. */
static gboolean
apply_pipelines (const GgCameraSetup *setup, GgStream *stream, GError **error)
{
  for (guint i = 0; i < setup->pipelines->len; i++) {
    const GgAssignment *named = setup->pipelines->pdata[i];
    g_autoptr (GgPipeline) pipeline = gg_pipeline_parse (named->value, error);

    if (pipeline == NULL || !gg_stream_set_pipeline (stream, named->name, pipeline, error)) {
      gg_prefix_error (error, "pipeline %s: ", named->name);
      return FALSE;
    }
    if (i == 0 && !g_str_equal (named->name, GG_MAIN_PIPELINE))
      gg_stream_set_pipeline (stream, GG_MAIN_PIPELINE, NULL, NULL);
  }
  return TRUE;
}

gboolean
gg_setup_apply (GgSetup *setup, guint camera, GgStream *stream, GError **error)
{
  g_return_val_if_fail (camera < gg_setup_get_camera_count (setup) && stream != NULL, FALSE);
  const GgCameraSetup *wanted = get_camera (setup, camera);
  GgCamera *device = gg_source_get_camera (gg_stream_get_source (stream));

  /* Pipelines come first, so that a missing file leaves the camera as it was. */
  if (apply_pipelines (wanted, stream, error) &&
      (device == NULL || (gg_setup_apply_features (setup, camera, device, error) &&
                          gg_stream_set_auto_exposure (stream, wanted->auto_exposure, error))))
    return TRUE;
  gg_prefix_error (error, "The set-up of %s: ", wanted->name);
  return FALSE;
}
