/* recording.ini */
#include "record/format.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"

#include <glib/gstdio.h>

#define GROUP "Recording"
#define MAX_INFO_BYTES (1 << 20)

char *
gg_recording_describe (const char *address)
{
  g_autoptr (GKeyFile) info = g_key_file_new ();
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
  g_autofree char *date = g_date_time_format_iso8601 (now);
  g_autofree char *source = gg_text_make_printable (address);

  g_key_file_set_integer (info, GROUP, "FormatVersion", GG_RECORDING_VERSION);
  g_key_file_set_string (info, GROUP, "Writer", "gpugrab " GG_VERSION);
  g_key_file_set_string (info, GROUP, "Source", source);
  g_key_file_set_string (info, GROUP, "StartTime", date);
  g_key_file_set_int64 (info, GROUP, "StartHostTimeNs", gg_now_ns ());
  return g_key_file_to_data (info, NULL, NULL);
}

gboolean
gg_recording_check (const char *folder, GError **error)
{
  g_autofree char *path = g_build_filename (folder, GG_RECORDING_INFO, NULL);
  g_autoptr (GKeyFile) info = g_key_file_new ();
  g_autoptr (GError) cause = NULL;
  g_autofree char *text = NULL;
  GStatBuf status;

  if (!g_file_test (folder, G_FILE_TEST_IS_DIR))
    return gg_fail (error, GG_ERROR_NOT_FOUND, "There is no folder \"%s\" to replay", folder);
  if (g_stat (path, &status) != 0 || !S_ISREG (status.st_mode) || status.st_size > MAX_INFO_BYTES)
    return gg_fail (error, GG_ERROR_INVALID,
                    "%s is not a recording: it has no small file " GG_RECORDING_INFO, folder);

  int version = 0;
  if (g_file_get_contents (path, &text, NULL, &cause) &&
      g_key_file_load_from_data (info, gg_text_skip_mark (text), (gsize) -1, G_KEY_FILE_NONE,
                                 &cause))
    version = g_key_file_get_integer (info, GROUP, "FormatVersion", &cause);
  if (version < 1) {
    g_autofree char *why =
        gg_text_make_printable (cause != NULL ? cause->message : "FormatVersion is below 1");
    return gg_fail (error, GG_ERROR_INVALID, "Cannot read %s: %s", path, why);
  }
  if (version > GG_RECORDING_VERSION)
    return gg_fail (
        error, GG_ERROR_UNSUPPORTED,
        "%s has format version %d, and this gpugrab reads up to version %d; use a newer one",
        folder, version, GG_RECORDING_VERSION);
  return TRUE;
}
