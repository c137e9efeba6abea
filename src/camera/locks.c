#include "camera/locks.h"

gboolean
gg_node_reshapes (ArvGcNode *node)
{
  static const char *const prefixes[] = {
      "Width",           "Height",         "PixelFormat",     "Binning",    "Decimation",
      "ChunkModeActive", "ChunkEnable",    "ComponentEnable", "RegionMode", "GevSCPSPacketSize",
      "UserSetLoad",     "DeviceScanType", "Stream."};

  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (gg_node_get_name (node), prefixes[i]))
      return TRUE;
  return FALSE;
}

/* It is an integer in most descriptions, and a boolean in some. */
static ArvGcNode *
get_lock (const GgTree *tree)
{
  return arv_gc_get_node (tree->genicam, "TLParamsLocked");
}

void
gg_lock_parameters (const GgTree *tree, gboolean is_locked)
{
  gg_node_set_number (get_lock (tree), is_locked);
}

gboolean
gg_node_is_locked_when_stopped (const GgTree *tree, ArvGcNode *node)
{
  if (gg_node_get_number (get_lock (tree), 0) == 0)
    return gg_node_is_locked (node);

  gg_lock_parameters (tree, FALSE);
  gboolean is_locked = gg_node_is_locked (node);
  gg_lock_parameters (tree, TRUE);
  return is_locked;
}

gboolean
gg_lift_host_lock (const GgTree *tree)
{
  gboolean is_lifted = gg_node_find_register (get_lock (tree)) == NULL &&
                       gg_node_get_number (get_lock (tree), 0) != 0;

  if (is_lifted)
    gg_lock_parameters (tree, FALSE);
  return is_lifted;
}
