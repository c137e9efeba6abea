/* From an address to the source behind it. */
#include "base/error.h"
#include "camera/open.h"
#include "record/replay.h"
#include "sim/simulator.h"
#include "source/source.h"

#include <string.h>

/* `name` is NULL, a serial number, or an image file to show. */
static GgSource *
open_simulated (const char *address, const char *name, GError **error)
{
  gboolean is_picture = name != NULL && strpbrk (name, "./") != NULL;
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
    gg_set_error (
        error, GG_ERROR_INVALID,
        "The address is empty; give sim, gige:IPV4, usb:ID, replay:FOLDER or a camera's id");
    return NULL;
  }
  if (g_ascii_strcasecmp (address, "sim") == 0)
    return open_simulated (address, NULL, error);
  if (g_ascii_strncasecmp (address, "sim:", 4) == 0)
    return open_simulated (address, address + 4, error);
  if (g_ascii_strncasecmp (address, "replay:", 7) == 0)
    return gg_replay_open (address + 7, address, error);

  GgSource *camera = gg_camera_open (address, address, error);
  if (camera == NULL && g_file_test (address, G_FILE_TEST_IS_DIR))
    gg_prefix_error (error, "To play that folder, write replay:%s. ", address);
  return camera;
}
