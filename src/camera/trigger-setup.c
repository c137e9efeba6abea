/* Setting a camera's triggers up as a whole. It is all done by the public calls, so that a running
 * stream is paused where it must be, and a reconnection repeats it. */
#include "base/error.h"
#include "camera/camera.h"
#include "camera/gige.h"
#include "camera/trigger-state.h"
#include "genicam/triggers.h"

#include <string.h>

typedef struct {
  GgTriggerNames names;
  gboolean has_only_line_trigger;
} Offer;

static gboolean
ask_for_offer (GgCamera *camera, Offer *offer, GError **error)
{
  if (!gg_camera_enter (camera, error))
    return FALSE;
  offer->names = gg_tree_name_triggers (camera->tree);
  offer->has_only_line_trigger = offer->names.frame == NULL && offer->names.burst == NULL &&
                                 gg_tree_has_value (camera->tree, "TriggerSelector", "LineStart");
  gg_camera_leave (camera);
  return TRUE;
}

/* A feature that the camera lacks, under this selection or at all, is no failure. */
static gboolean
set_if_present (GgCamera *camera, const char *name, const char *value, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (gg_camera_set (camera, name, value, &failure) || failure->code == GG_ERROR_NOT_FOUND)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static gboolean
choose (GgCamera *camera, const char *selection, GError **error)
{
  return selection == NULL || gg_camera_set (camera, "TriggerSelector", selection, error);
}

static gboolean
is_locked (GgCamera *camera, const char *name)
{
  g_autoptr (GgFeature) feature = gg_camera_describe_feature (camera, name, NULL);
  return feature != NULL && !gg_feature_is_writable (feature);
}

static gboolean
set_delay (GgCamera *camera, double delay_us, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (delay_us < 0 ||
      (set_if_present (camera, "TriggerDelayEnabled", delay_us > 0 ? "true" : "false", &failure) &&
       gg_camera_set_float (camera, "TriggerDelay", delay_us, &failure)))
    return TRUE;
  /* No delay is what a camera has that lacks the feature, or has it switched off. */
  if (delay_us == 0 && (failure->code == GG_ERROR_NOT_FOUND || is_locked (camera, "TriggerDelay")))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static gboolean
arm (GgCamera *camera, const char *source, const char *activation, double delay_us, GError **error)
{
  /* Some cameras take a source only while the trigger is off, and others only while it is on. */
  if (is_locked (camera, "TriggerSource"))
    gg_camera_set (camera, "TriggerMode", "Off", NULL);
  if (is_locked (camera, "TriggerSource"))
    gg_camera_set (camera, "TriggerMode", "On", NULL);
  return gg_camera_set (camera, "TriggerSource", source, error) &&
         (activation == NULL || gg_camera_set (camera, "TriggerActivation", activation, error)) &&
         set_delay (camera, delay_us, error) && set_if_present (camera, "TriggerMode", "On", error);
}

static gboolean
disarm (GgCamera *camera, const char *selection, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (!choose (camera, selection, error))
    return FALSE;
  /* A trigger that is not available just now holds nothing back. */
  g_autofree char *mode = gg_camera_get (camera, "TriggerMode", &failure);
  if (mode == NULL && failure->code == GG_ERROR_CAMERA)
    return gg_fail (error, GG_ERROR_CAMERA, "%s", failure->message);
  return mode == NULL || gg_camera_set (camera, "TriggerMode", "Off", error);
}

gboolean
gg_camera_set_trigger (GgCamera *camera, const char *source, const char *activation,
                       double delay_us, guint n_frames, GError **error)
{
  g_return_val_if_fail (camera != NULL, FALSE);
  gboolean is_free = source == NULL || source[0] == '\0';
  Offer offer;

  if (!ask_for_offer (camera, &offer, error))
    return FALSE;
  const GgTriggerNames *names = &offer.names;
  if (!is_free && n_frames == 0)
    return gg_fail (error, GG_ERROR_INVALID, "A trigger must give at least one frame");
  if (!is_free && n_frames > 1 && names->burst == NULL)
    return gg_fail (error, GG_ERROR_UNSUPPORTED, "%s has no bursts: it lacks FrameBurstStart",
                    camera->source.address);
  if (offer.has_only_line_trigger)
    return is_free || gg_fail (error, GG_ERROR_UNSUPPORTED, "%s has a trigger only for lines",
                               camera->source.address);

  /* NULL, without a selector or with none of these entries, is the trigger that is selected. */
  gboolean uses_burst =
      names->burst != NULL && (names->frame == NULL || (!is_free && n_frames > 1));
  const char *chosen = uses_burst ? names->burst : names->frame;
  const char *const others[] = {names->start, uses_burst ? names->frame : names->burst};
  g_autofree char *count = g_strdup_printf ("%u", n_frames);

  /* The new trigger first, so that a running stream gets no frame without one in between. */
  if (is_free ? !disarm (camera, chosen, error)
              : !choose (camera, chosen, error) ||
                    (uses_burst && !(n_frames > 1 ? gg_camera_set : set_if_present) (
                                       camera, names->burst_count, count, error)) ||
                    !arm (camera, source, activation, delay_us, error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (others); i++)
    if (others[i] != NULL && !disarm (camera, others[i], error))
      return FALSE;
  return choose (camera, chosen, error);
}

gboolean
gg_camera_set_trigger_source (GgCamera *camera, const char *source, GError **error)
{
  return gg_camera_set_trigger (camera, source, NULL, -1, 1, error);
}

char *
gg_camera_dup_trigger_source (GgCamera *camera, GError **error)
{
  g_return_val_if_fail (camera != NULL, NULL);
  if (!gg_camera_enter (camera, error))
    return NULL;

  GgTriggerState state = gg_read_trigger_state (camera->tree);
  gg_camera_leave (camera);
  return g_strdup (state.is_waiting && state.source[0] == '\0' ? "Unknown" : state.source);
}

/* Of the trigger sources Action0, Action1 and so on, the first. (transfer full) */
static char *
find_action_source (GgCamera *camera)
{
  g_autoptr (GgFeature) sources = gg_camera_describe_feature (camera, "TriggerSource", NULL);

  for (const char *const *name = sources ? gg_feature_get_choices (sources) : NULL;
       name != NULL && *name != NULL; name++)
    if (g_str_has_prefix (*name, "Action") && g_ascii_isdigit ((*name)[strlen ("Action")]))
      return g_strdup (*name);
  return NULL;
}

static gboolean
select_action (GgCamera *camera, const char *source, GError **error)
{
  g_autoptr (GgFeature) selector = gg_camera_describe_feature (camera, "ActionSelector", NULL);

  return selector == NULL || gg_camera_set (camera, "ActionSelector",
                                            gg_feature_get_kind (selector) == GG_FEATURE_ENUMERATION
                                                ? source
                                                : source + strlen ("Action"),
                                            error);
}

static gboolean
locate (GgCamera *camera, GgActionTarget *target, GError **error)
{
  if (!gg_camera_enter (camera, error))
    return FALSE;
  ArvDevice *device = arv_camera_get_device (camera->aravis);
  gboolean is_gige = ARV_IS_GV_DEVICE (device);

  if (is_gige)
    *target =
        (GgActionTarget){gg_get_ipv4 (arv_gv_device_get_device_address (ARV_GV_DEVICE (device))),
                         arv_gv_device_get_timestamp_tick_frequency (ARV_GV_DEVICE (device), NULL)};
  gg_camera_leave (camera);
  return is_gige || gg_fail (error, GG_ERROR_UNSUPPORTED,
                             "%s takes no action commands, which only GigE Vision has",
                             camera->source.address);
}

gboolean
gg_camera_obey_actions (GgCamera *camera, const GgActionKeys *keys, GgActionTarget *target,
                        GError **error)
{
  Offer offer;

  if (!locate (camera, target, error) || !ask_for_offer (camera, &offer, error) ||
      !choose (camera, offer.names.frame != NULL ? offer.names.frame : offer.names.burst, error))
    return FALSE;
  g_autofree char *source = find_action_source (camera);
  if (source == NULL)
    return gg_fail (error, GG_ERROR_UNSUPPORTED,
                    "%s takes no action commands: none of its trigger sources is an action",
                    camera->source.address);
  g_autoptr (GgFeature) key = gg_camera_describe_feature (camera, "ActionDeviceKey", NULL);
  if (key == NULL)
    return gg_fail (error, GG_ERROR_UNSUPPORTED,
                    "%s takes no action commands: it has no ActionDeviceKey",
                    camera->source.address);
  return gg_camera_set_integer (camera, "ActionDeviceKey", keys->device_key, error) &&
         select_action (camera, source, error) &&
         gg_camera_set_integer (camera, "ActionGroupKey", keys->group_key, error) &&
         gg_camera_set_integer (camera, "ActionGroupMask", keys->group_mask, error) &&
         gg_camera_set_trigger_source (camera, source, error);
}
