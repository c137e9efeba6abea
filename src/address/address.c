/* From an address to the source behind it. */
#include "address/paths.h"
#include "base/descriptors.h"
#include "base/error.h"
#include "camera/open.h"
#include "record/replay.h"
#include "simulator/simulator.h"
#include "source/source.h"

#include <string.h>

/* `name` is NULL, a serial number, or an image file to show. */
static GgSource *
open_simulated (const char *address, const char *name, gboolean is_read_only, GError **error)
{
  gboolean is_picture = name != NULL && gg_simulator_name_is_path (name);
  g_autoptr (GgSimulator) simulator =
      gg_simulator_new_with_options (&(GgSimulatorOptions){.image_path = is_picture ? name : NULL,
                                                           .serial = is_picture ? NULL : name},
                                     error);
  GgSource *source = simulator != NULL ? gg_camera_open (gg_simulator_get_address (simulator),
                                                         address, is_read_only, error)
                                       : NULL;

  if (source != NULL) {
    source->companion = g_steal_pointer (&simulator);
    source->free_companion = (GDestroyNotify) gg_simulator_free;
  }
  return source;
}

static GgSource *
open_source (const char *address, gboolean is_read_only, GError **error)
{
  g_return_val_if_fail (address != NULL, NULL);

  if (!gg_check_spare_descriptors (error))
    return NULL;
  if (address[0] == '\0') {
    gg_set_error (
        error, GG_ERROR_INVALID,
        "The address is empty; give sim, gige:IPV4, usb:ID, gentl:FILE.cti, replay:FOLDER "
        "or a camera's id");
    return NULL;
  }
  if (g_ascii_strcasecmp (address, "sim") == 0)
    return open_simulated (address, NULL, is_read_only, error);
  if (g_ascii_strncasecmp (address, "sim:", 4) == 0)
    return open_simulated (address, address + 4, is_read_only, error);
  if (g_ascii_strncasecmp (address, "replay:", 7) == 0)
    return gg_replay_open (address + 7, address, error);

  GgSource *camera = gg_camera_open (address, address, is_read_only, error);
  if (camera == NULL && g_file_test (address, G_FILE_TEST_IS_DIR))
    gg_prefix_error (error, "To play that folder, write replay:%s. ", address);
  else if (camera == NULL && g_str_has_suffix (address, ".cti") && strchr (address, ':') == NULL)
    gg_prefix_error (error, "To load that producer, write gentl:%s. ", address);
  return camera;
}

GgSource *
gg_source_open (const char *address, GError **error)
{
  return open_source (address, FALSE, error);
}

GgSource *
gg_source_open_read_only (const char *address, GError **error)
{
  return open_source (address, TRUE, error);
}
