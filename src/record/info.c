/* recording.ini */
#include "record/format.h"

#include "base/error.h"
#include "base/text.h"
#include "record/disk.h"

#define GROUP "Recording"
#define MAX_INFO_BYTES (1 << 20)

char *
gg_recording_info_to_text (const GgRecordingInfo *info)
{
  g_autoptr (GKeyFile) keys = g_key_file_new ();
  g_autoptr (GDateTime) epoch = g_date_time_new_from_unix_utc (0);
  g_autoptr (GDateTime) start = g_date_time_add (epoch, info->utc_ns / 1000);
  g_autofree char *date = g_date_time_format_iso8601 (start);

  g_key_file_set_integer (keys, GROUP, "FormatVersion", info->version);
  g_key_file_set_string (keys, GROUP, "Writer", "gpugrab " GG_VERSION);
  if (info->n_cameras > 0) {
    g_key_file_set_integer (keys, GROUP, "Cameras", (int) info->n_cameras);
  } else {
    g_autofree char *source = gg_text_make_printable (info->source);
    g_key_file_set_string (keys, GROUP, "Source", source);
  }
  g_key_file_set_string (keys, GROUP, "StartTime", date);
  g_key_file_set_int64 (keys, GROUP, "StartHostTimeNs", info->host_time_ns - info->utc_ns % 1000);
  return g_key_file_to_data (keys, NULL, NULL);
}

static char *
read_text (GKeyFile *keys, const char *key)
{
  g_autofree char *text = g_key_file_get_string (keys, GROUP, key, NULL);
  return gg_text_make_printable (text != NULL ? g_strstrip (text) : "");
}

/* The frames play without it. */
static void
read_start (GgRecordingInfo *info, GKeyFile *keys)
{
  g_autofree char *date = read_text (keys, "StartTime"),
                  *host = read_text (keys, "StartHostTimeNs");
  gint64 utc_ns = 0;

  if (gg_text_to_utc_ns (date, &utc_ns) &&
      g_ascii_string_to_signed (host, 10, -G_MAXINT64 / 4, G_MAXINT64 / 4, &info->host_time_ns,
                                NULL))
    info->utc_ns = utc_ns;
}

gboolean
gg_recording_info_read (GgRecordingInfo *info, const char *folder, GError **error)
{
  g_autofree char *path = g_build_filename (folder, GG_RECORDING_INFO, NULL);
  g_autoptr (GKeyFile) keys = g_key_file_new ();
  g_autoptr (GError) cause = NULL;
  g_autofree char *text = NULL;

  *info = (GgRecordingInfo){0};
  if (!g_file_test (folder, G_FILE_TEST_IS_DIR))
    return gg_fail (error, GG_ERROR_NOT_FOUND, "There is no folder \"%s\" with a recording",
                    folder);
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR) || gg_disk_measure (path) > MAX_INFO_BYTES)
    return gg_fail (error, GG_ERROR_INVALID,
                    "%s is not a recording: it has no small file " GG_RECORDING_INFO, folder);

  if (g_file_get_contents (path, &text, NULL, &cause) &&
      g_key_file_load_from_data (
          keys, g_strdelimit (text + (gg_text_skip_mark (text) - text), "\r", '\n'), (gsize) -1,
          G_KEY_FILE_NONE, &cause))
    info->version = g_key_file_get_integer (keys, GROUP, "FormatVersion", &cause);
  if (info->version < 1)
    return gg_fail (error, GG_ERROR_INVALID, "Cannot read %s: %s", path,
                    cause != NULL ? cause->message : "FormatVersion is below 1");
  if (info->version > GG_RECORDING_LATEST_VERSION)
    return gg_fail (
        error, GG_ERROR_UNSUPPORTED,
        "%s has format version %d, and this gpugrab reads up to version %d; use a newer one",
        folder, info->version, GG_RECORDING_LATEST_VERSION);
  if (info->version > 1 && g_key_file_has_key (keys, GROUP, "Cameras", NULL)) {
    info->n_cameras = (guint) g_key_file_get_integer (keys, GROUP, "Cameras", NULL);
    if (info->n_cameras < 1 || info->n_cameras > GG_MAX_RECORDED_CAMERAS)
      return gg_fail (error, GG_ERROR_INVALID, "Cannot read %s: Cameras is not from 1 to %d", path,
                      GG_MAX_RECORDED_CAMERAS);
  }
  info->source = read_text (keys, "Source");
  read_start (info, keys);
  return TRUE;
}

void
gg_recording_info_clear (GgRecordingInfo *info)
{
  g_clear_pointer (&info->source, g_free);
}
