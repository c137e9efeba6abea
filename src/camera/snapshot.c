#include "camera/snapshot.h"

#include "genicam/errors.h"
#include "genicam/selectors.h"
#include "gige/wire.h"

static gboolean
has_all (const GgRegisters *memory, guint64 address, gsize size)
{
  for (guint64 at = address - address % 4; at < address + size; at += 4)
    if (!gg_registers_is_used (memory, at, 1))
      return FALSE;
  return TRUE;
}

static gboolean
ask (ArvDevice *device, guint64 address, guint8 *bytes, gsize size, GError **cause)
{
  guint32 word = 0;

  /* Old GigE cameras give single registers only to the command that is meant for them. */
  if (!ARV_IS_GV_DEVICE (device) || size != sizeof word)
    return arv_device_read_memory (device, address, (guint32) size, bytes, cause);
  gboolean ok = arv_device_read_register (device, address, &word, cause);
  gg_wire_put (bytes, sizeof word, word);
  return ok;
}

gboolean
gg_snapshot_fetch (GgSnapshot *snapshot, guint64 address, gsize size)
{
  if (has_all (snapshot->registers, address, size))
    return TRUE;
  if (snapshot->device == NULL || snapshot->silence != NULL ||
      gg_registers_is_used (snapshot->refused, address, 1))
    return FALSE;

  /* Whole words, so that no byte counts as read that was not. */
  guint64 first = address - address % 4;
  gsize length = (address % 4 + size + 3) / 4 * 4;
  g_autofree guint8 *bytes = g_malloc (length);
  g_autoptr (GError) cause = NULL;

  if (ask (snapshot->device, first, bytes, length, &cause))
    return gg_registers_write (snapshot->registers, first, bytes, length);
  gg_registers_set (snapshot->refused, first, 0);
  if (gg_arv_is_silence (cause))
    gg_arv_ok (g_steal_pointer (&cause), "Reading its registers", &snapshot->silence);
  return FALSE;
}

static gboolean
read_port (gpointer owner, guint64 address, guint8 *bytes, gsize size)
{
  GgSnapshot *snapshot = owner;
  guint32 id = 0;
  gint64 offset = 0;

  if (gg_address_is_in_chunk (address, &id, &offset))
    return snapshot->read_chunk != NULL &&
           snapshot->read_chunk (snapshot->owner, id, offset, bytes, size);
  gboolean is_written = has_all (snapshot->written, address, size);
  if (!is_written && !gg_snapshot_fetch (snapshot, address, size))
    return FALSE;
  gg_registers_read (is_written ? snapshot->written : snapshot->registers, address, bytes, size);
  return TRUE;
}

static gboolean
write_port (gpointer owner, guint64 address, const guint8 *bytes, gsize size)
{
  return gg_registers_write (((GgSnapshot *) owner)->written, address, bytes, size);
}

GgSnapshot *
gg_snapshot_new (const GgTree *tree, GError **error)
{
  static const GgPortOps ops = {read_port, write_port};
  g_autoptr (GgSnapshot) snapshot = g_new0 (GgSnapshot, 1);
  gsize size = 0;

  snapshot->device = arv_gc_get_device (tree->genicam);
  snapshot->registers = gg_registers_new ();
  snapshot->written = gg_registers_new ();
  snapshot->refused = gg_registers_new ();
  const char *xml = arv_device_get_genicam_xml (snapshot->device, &size);
  if ((snapshot->map = gg_node_map_new (xml, size, FALSE, &ops, snapshot, error)) == NULL)
    return NULL;

  for (guint i = 0; i < tree->n_own; i++) {
    ArvGcNode *node = tree->features->pdata[i];
    if (gg_node_is_selector (node) && gg_selector_is_on_host (node))
      gg_node_set_number (arv_gc_get_node (snapshot->map->genicam, gg_node_get_name (node)),
                          gg_node_get_number (node, 0));
  }
  return g_steal_pointer (&snapshot);
}

void
gg_snapshot_free (GgSnapshot *snapshot)
{
  g_clear_pointer (&snapshot->map, gg_node_map_free);
  gg_registers_free (snapshot->registers);
  gg_registers_free (snapshot->written);
  gg_registers_free (snapshot->refused);
  g_clear_error (&snapshot->silence);
  g_free (snapshot);
}
