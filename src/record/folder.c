#include "record/folder.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"
#include "record/disk.h"
#include "record/recording.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <gpugrab/camera.h>
#include <gpugrab/replay.h>
#include <unistd.h>

static gboolean
make_empty_folder (GgFolder *folder, GError **error)
{
  g_autoptr (GDir) existing = g_dir_open (folder->path, 0, NULL);

  if (existing != NULL && g_dir_read_name (existing) != NULL)
    return gg_fail (error, GG_ERROR_INVALID,
                    "%s is not empty, and a recording overwrites nothing; name a new folder",
                    folder->path);
  folder->has_made_folder = existing == NULL;
  return g_mkdir_with_parents (folder->path, 0777) == 0 ||
         gg_fail (error, GG_ERROR_IO, "Cannot make the folder \"%s\": %s", folder->path,
                  g_strerror (errno));
}

static gboolean
keep_file (GgFolder *folder, const char *path, GError **error)
{
  gint64 size = gg_disk_measure (path);

  folder->total_bytes += (guint64) MAX (size, 0);
  return gg_disk_sync (path, error);
}

/* `source` is NULL for a rig's own folder. */
static gboolean
write_info (GgFolder *folder, const char *place, GgSource *source, guint n_cameras, GError **error)
{
  GgRecordingInfo info = {folder->version, n_cameras, NULL, gg_now_utc_ns (), gg_now_ns ()};
  GgReplay *replay = source != NULL ? gg_source_get_replay (source) : NULL;

  if (source != NULL)
    info.source = (char *) gg_source_get_address (source);
  /* A replay's host times may be of another boot. */
  if (replay != NULL) {
    info.utc_ns = gg_replay_get_recording (replay)->info.utc_ns;
    info.host_time_ns = gg_replay_get_recording (replay)->info.host_time_ns;
  }

  g_autofree char *path = g_build_filename (place, GG_RECORDING_INFO, NULL);
  g_autofree char *text = gg_recording_info_to_text (&info);
  int fd = gg_disk_create (path, text, error);
  if (fd < 0)
    return FALSE;
  close (fd);
  /* Whoever creates the first has the folder, should two recorders want it. */
  folder->is_claimed = TRUE;
  return keep_file (folder, path, error);
}

static gboolean
add_camera (GgFolder *folder, GgSource *source, GError **error)
{
  char *place = folder->is_rig
                    ? gg_recording_make_camera_path (folder->path, folder->camera_paths->len)
                    : g_strdup (folder->path);
  g_autofree char *features = g_build_filename (place, GG_RECORDING_FEATURES, NULL);
  GgCamera *camera = gg_source_get_camera (source);

  g_ptr_array_add (folder->camera_paths, place);
  return (!folder->is_rig || g_mkdir (place, 0777) == 0 || gg_disk_blame (place, error)) &&
         write_info (folder, place, source, 0, error) &&
         (camera == NULL || (gg_camera_save_features (camera, features, error) &&
                             keep_file (folder, features, error)));
}

/* The cap must leave a whole segment while the next one grows. */
static gboolean
choose_segment_bytes (GgFolder *folder, const GgRecorderOptions *options, GError **error)
{
  folder->segment_bytes = options->segment_bytes;
  if (options->cap_bytes != 0 && options->segment_bytes > options->cap_bytes / 2)
    return gg_fail (error, GG_ERROR_INVALID,
                    "A cap of %" G_GUINT64_FORMAT
                    " bytes must hold two segments of %" G_GUINT64_FORMAT,
                    options->cap_bytes, options->segment_bytes);
  if (options->cap_bytes != 0 && options->segment_bytes == 0)
    folder->segment_bytes = MAX (options->cap_bytes / (options->segment_ns != 0 ? 2 : 8), 1);
  return TRUE;
}

gboolean
gg_folder_open (GgFolder *folder, const char *path, GgSource *const *sources, guint count,
                gboolean is_rig, const GgRecorderOptions *options, GError **error)
{
  gboolean is_cut = gg_recorder_options_cut_segments (options);
  g_autofree char *parent = g_build_filename (path, "..", NULL);

  *folder = (GgFolder){
      .path = g_strdup (path),
      .is_rig = is_rig,
      .version = is_rig || is_cut || options->compresses || options->waits_for_events ? 2 : 1,
      .camera_paths = g_ptr_array_new_with_free_func (g_free),
      .cap_bytes = options->cap_bytes,
      .segment_ns = options->segment_ns,
      .oldest = (guint) is_cut,
      .current = (guint) is_cut,
      .sizes = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (guint64)), 1)};
  g_mutex_init (&folder->lock);
  if (!choose_segment_bytes (folder, options, error) || !make_empty_folder (folder, error) ||
      (is_rig && !write_info (folder, path, NULL, count, error)))
    return FALSE;
  for (guint i = 0; i < count; i++)
    if (!add_camera (folder, sources[i], error))
      return FALSE;
  gg_disk_sync_folder (path);
  gg_disk_sync_folder (parent);
  return TRUE;
}

static void
remove_segment (const GgFolder *folder, guint segment)
{
  for (GgPart part = 0; part < GG_N_PARTS; part++)
    for (guint i = 0; i < folder->camera_paths->len; i++) {
      g_autofree char *path = gg_part_make_path (folder->camera_paths->pdata[i], part, segment);
      (void) g_remove (path);
    }
}

static guint64 *
get_size (const GgFolder *folder, guint segment)
{
  return &g_array_index (folder->sizes, guint64, segment - folder->oldest);
}

static void
grow (GgFolder *folder, guint segment, gsize bytes)
{
  *get_size (folder, segment) += bytes;
  folder->total_bytes += bytes;
  while (folder->cap_bytes != 0 && folder->total_bytes > folder->cap_bytes &&
         folder->oldest < folder->current) {
    folder->total_bytes -= *get_size (folder, folder->oldest);
    g_array_remove_index (folder->sizes, 0);
    remove_segment (folder, folder->oldest++);
  }
}

guint
gg_folder_place (GgFolder *folder, gsize stored_bytes, gint64 host_time_ns)
{
  GG_HOLD (&folder->lock);

  if (folder->has_frame &&
      ((folder->segment_bytes != 0 &&
        *get_size (folder, folder->current) + stored_bytes > folder->segment_bytes) ||
       (folder->segment_ns != 0 && host_time_ns - folder->first_frame_ns >= folder->segment_ns))) {
    g_array_set_size (folder->sizes, folder->sizes->len + 1);
    folder->current++;
    folder->has_frame = FALSE;
  }
  if (!folder->has_frame)
    folder->first_frame_ns = host_time_ns;
  folder->has_frame = TRUE;
  grow (folder, folder->current, stored_bytes);
  return folder->current;
}

void
gg_folder_add_text (GgFolder *folder, guint segment, gsize bytes)
{
  GG_HOLD (&folder->lock);
  if (segment >= folder->oldest)
    grow (folder, segment, bytes);
}

void
gg_folder_tidy (GgFolder *folder, guint segment)
{
  GG_HOLD (&folder->lock);
  if (segment < folder->oldest)
    remove_segment (folder, segment);
}

static void
remove_file (const char *place, const char *name)
{
  g_autofree char *path = g_build_filename (place, name, NULL);
  (void) g_remove (path);
}

static void
remove_all (const GgFolder *folder)
{
  for (guint segment = folder->oldest; segment <= folder->current; segment++)
    remove_segment (folder, segment);
  for (guint i = 0; i < folder->camera_paths->len; i++) {
    remove_file (folder->camera_paths->pdata[i], GG_RECORDING_FEATURES);
    remove_file (folder->camera_paths->pdata[i], GG_RECORDING_INFO);
    if (folder->is_rig)
      g_rmdir (folder->camera_paths->pdata[i]);
  }
  if (folder->is_rig)
    remove_file (folder->path, GG_RECORDING_INFO);
}

void
gg_folder_close (GgFolder *folder, gboolean is_kept)
{
  if (!is_kept && folder->is_claimed)
    remove_all (folder);
  if (!is_kept && folder->has_made_folder)
    g_rmdir (folder->path);
  g_mutex_clear (&folder->lock);
  g_array_unref (folder->sizes);
  g_ptr_array_unref (folder->camera_paths);
  g_free (folder->path);
}
