/* Saving a camera as a twin. Only registers that its features need are read, as a viewer would
 * read them. */
#include "camera/camera.h"
#include "camera/snapshot.h"
#include "genicam/selectors.h"
#include "gige/gvcp.h"
#include "twin/file.h"

#define MAX_SELECTIONS 4096

/* A larger register is a file or a table, which takes long and says nothing of a fault. */
#define MAX_REGISTER_BYTES 4096

static void
read_feature (ArvGcNode *node, gpointer data G_GNUC_UNUSED)
{
  static const char *const conditions[] = {"pIsAvailable", "pIsLocked", "pCommandValue"};
  GgFeatureKind kind;
  GgAccess access;
  GgRange range;

  if (!gg_node_get_access (node, &access, NULL) || !access.is_implemented)
    return;
  /* Also of a feature that is not available now, as it may become so in the twin. */
  for (ArvGcNode *link = node; link != NULL; link = gg_node_get_target (link))
    for (gsize i = 0; i < G_N_ELEMENTS (conditions); i++)
      gg_node_get_number (gg_node_follow (link, conditions[i]), 0);
  FOR_EACH_CHILD (entry, node)
    if (ARV_IS_GC_ENUM_ENTRY (entry))
      gg_node_is_available (ARV_GC_NODE (entry));

  gg_node_get_type (node, &kind);
  if (kind <= GG_FEATURE_FLOAT)
    gg_node_get_range (node, &range, NULL);
  ArvGcNode *place = gg_node_find_register (node);
  if (access.allows_reading && kind <= GG_FEATURE_ENUMERATION)
    gg_node_get_number (node, 0);
  else if (access.allows_reading && place != NULL &&
           arv_gc_register_get_length (ARV_GC_REGISTER (place), NULL) <= MAX_REGISTER_BYTES)
    g_free (gg_node_read (node, NULL));
}

static gboolean
save (const GgTree *tree, const char *path, GError **error)
{
  static const char *const unlisted[] = {"PayloadSize", "DeviceID", "GevSCPSPacketSize"};
  g_autoptr (GgSnapshot) snapshot = gg_snapshot_new (tree, error);
  gsize size = 0;

  if (snapshot == NULL)
    return FALSE;
  const GgTree *copy = snapshot->map->tree;
  for (guint i = 0; i < copy->features->len && snapshot->silence == NULL; i++)
    gg_selections_visit (copy, copy->features->pdata[i],
                         &(GgSelections){MAX_SELECTIONS, read_feature, NULL});
  for (gsize i = 0; i < G_N_ELEMENTS (unlisted); i++)
    if (gg_tree_look_up (copy, unlisted[i], NULL) != NULL)
      read_feature (gg_tree_look_up (copy, unlisted[i], NULL), NULL);
  if (ARV_IS_GV_DEVICE (snapshot->device)) {
    gg_snapshot_fetch (snapshot, GG_GVBS_VENDOR, GG_GVCP_DISCOVERY_BYTES - GG_GVBS_VENDOR);
    gg_snapshot_fetch (snapshot, GG_GVBS_PACKET_SIZE, 4);
  }
  if (snapshot->silence != NULL) {
    g_propagate_error (error, g_steal_pointer (&snapshot->silence));
    return FALSE;
  }

  const char *xml = arv_device_get_genicam_xml (snapshot->device, &size);
  g_autofree char *text = g_strndup (xml, size);
  return gg_twin_file_write (&(GgTwinFile){text, snapshot->registers}, path, error);
}

gboolean
gg_camera_save_twin (GgCamera *camera, const char *path, GError **error)
{
  g_return_val_if_fail (camera != NULL && path != NULL, FALSE);
  if (!gg_camera_enter (camera, error))
    return FALSE;

  gboolean ok = save (camera->tree, path, error);
  gg_camera_leave (camera);
  return ok;
}
