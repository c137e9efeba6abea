/* From an address to the source behind it. */
#include "base/error.h"
#include "camera/open.h"
#include "image/file.h"
#include "record/replay.h"
#include "sim/simulator.h"
#include "source/source.h"

/* `name` is NULL, a serial number, or a PNG file to show. */
static GgSource *
open_simulated (const char *address, const char *name, GError **error)
{
  gboolean is_picture = name != NULL && gg_file_get_kind (name) == GG_FILE_PNG;
  g_autoptr (GgSimulator) simulator = gg_simulator_new_with_serial (
      NULL, is_picture ? name : NULL, is_picture ? NULL : name, error);
  GgSource *source = simulator != NULL
                         ? gg_camera_open (gg_simulator_get_address (simulator), address, error)
                         : NULL;

  if (source != NULL) {
    source->companion = g_steal_pointer (&simulator);
    source->free_companion = (GDestroyNotify) gg_simulator_free;
  }
  return source;
}

GgSource *
gg_source_open (const char *address, GError **error)
{
  g_return_val_if_fail (address != NULL, NULL);

  if (address[0] == '\0') {
    g_set_error (
        error, GG_ERROR, GG_ERROR_INVALID,
        "The address is empty; give sim, gige:IPV4, usb:ID, replay:FOLDER or a camera's id");
    return NULL;
  }
  if (g_ascii_strcasecmp (address, "sim") == 0)
    return open_simulated (address, NULL, error);
  if (g_ascii_strncasecmp (address, "sim:", 4) == 0)
    return open_simulated (address, address + 4, error);
  if (g_ascii_strncasecmp (address, "replay:", 7) == 0)
    return gg_replay_open (address + 7, address, error);
  return gg_camera_open (address, address, error);
}
