#include "twin/twin.h"

#include "base/error.h"
#include "gige/gvcp.h"
#include "sim/settings.h"
#include "twin/banks.h"
#include "twin/bindings.h"
#include "twin/chunks.h"
#include "twin/file.h"
#include "twin/seed.h"

#include <math.h>
#include <string.h>

#define MAX_WRITE_BYTES 1024
#define XML_ADDRESS 0xE0000000u

/* What a client writes to run one of the model's commands: these bits of this register. */
typedef struct {
  GgSimFeatureId id;
  guint selected;
  guint64 address;
  gsize size;
  guint8 bytes[8], mask[8];
} Command;

struct GgTwin {
  GgModel *model;
  GgNodeMap *map;
  GgBindings *bindings;
  GgTwinChunks *chunks;
  GgRegisters *at_power_up;
  GArray *commands;
  gboolean has_clash;

  /* The registers that the model's settings come from, and those that it publishes. */
  GgRegisters *inputs, *outputs;
  GgRegisters *trace; /* where reads are noted just now, or NULL */
  Command *command;   /* where a write is noted just now, in place of being made; or NULL */
};

/* GigE Vision sends only the low half of an address, which mostly tells registers apart too. */
static guint64
narrow (GgTwin *twin, guint64 address)
{
  if (!twin->model->is_gige)
    return address;
  twin->has_clash |= address > G_MAXUINT32 && (guint32) address == 0;
  return (guint32) address;
}

static gboolean
read_port (gpointer owner, guint64 address, guint8 *bytes, gsize size)
{
  GgTwin *twin = owner;
  guint32 id = 0;
  gint64 offset = 0;

  if (gg_address_is_in_chunk (address, &id, &offset))
    return gg_twin_chunks_read (twin->chunks, id, offset, bytes, size);
  address = narrow (twin, address);
  gg_registers_read (twin->model->memory, address, bytes, size);
  if (twin->trace != NULL)
    gg_registers_write (twin->trace, address, bytes, size);
  return TRUE;
}

static gboolean
write_port (gpointer owner, guint64 address, const guint8 *bytes, gsize size)
{
  GgTwin *twin = owner;
  guint32 id = 0;
  gint64 offset = 0;

  if (gg_address_is_in_chunk (address, &id, &offset))
    return gg_twin_chunks_write (twin->chunks, id, offset, bytes, size);
  address = narrow (twin, address);
  if (twin->command == NULL)
    return gg_registers_write (twin->model->memory, address, bytes, size);
  twin->command->address = address;
  twin->command->size = MIN (size, sizeof twin->command->bytes);
  memcpy (twin->command->bytes, bytes, twin->command->size);
  return TRUE;
}

static void
run_into (GgTwin *twin, ArvGcNode *node, Command *command)
{
  twin->command = command;
  arv_gc_command_execute (ARV_GC_COMMAND (node), NULL);
  twin->command = NULL;
}

/* The bits that count are those that come out the same whatever the register held. */
static void
learn_command (GgTwin *twin, ArvGcNode *node, Command *command)
{
  GgRegisters *memory = twin->model->memory;
  guint8 before[8], inverse[8];
  Command second = {0};

  run_into (twin, node, command);
  gg_registers_read (memory, command->address, before, command->size);
  for (gsize i = 0; i < command->size; i++)
    inverse[i] = (guint8) ~before[i];
  gg_registers_write (memory, command->address, inverse, command->size);
  run_into (twin, node, &second);
  gg_registers_write (memory, command->address, before, command->size);
  for (gsize i = 0; i < command->size; i++)
    command->mask[i] = (guint8) ~(command->bytes[i] ^ second.bytes[i]);
}

static void
learn_commands (GgTwin *twin)
{
  for (GgSimFeatureId id = 1; id < GG_SIM_N_FEATURES; id++) {
    ArvGcNode *node = gg_bindings_get_node (twin->bindings, id);
    GgSimFeatureId selected_like = id == GG_SIM_TRIGGER_SOFTWARE ? GG_SIM_TRIGGER_MODE : id;

    for (guint i = 0; i < GG_SIM_MAX_SELECTED && ARV_IS_GC_COMMAND (node); i++) {
      Command command = {.id = id, .selected = i};
      double before = gg_bindings_select (twin->bindings, selected_like, i);
      if (isnan (before))
        continue;
      learn_command (twin, node, &command);
      gg_bindings_deselect (twin->bindings, selected_like, before);
      if (command.size > 0)
        g_array_append_val (twin->commands, command);
    }
  }
}

static gboolean
is_run_by (const Command *command, guint64 address, const guint8 *bytes, gsize size)
{
  gboolean matches = address == command->address && size >= command->size;

  for (gsize i = 0; i < command->size && matches; i++)
    matches = ((bytes[i] ^ command->bytes[i]) & command->mask[i]) == 0;
  return matches;
}

static void
publish (GgTwin *twin)
{
  twin->trace = twin->outputs;
  gg_bindings_publish (twin->bindings);
  twin->trace = NULL;
}

static GgSimStatus
pull (GgTwin *twin, gboolean is_start)
{
  GgSimStatus status = GG_SIM_OK;

  twin->trace = twin->inputs;
  if (is_start)
    gg_bindings_start (twin->bindings);
  else
    status = gg_bindings_pull (twin->bindings);
  if (status == GG_SIM_OK)
    gg_twin_chunks_choose (twin->chunks, twin->map);
  twin->trace = NULL;
  if (status == GG_SIM_OK)
    gg_bindings_publish_region (twin->bindings);
  return status;
}

static void
run_command (GgTwin *twin, GgSimFeatureId id, guint selected)
{
  if (id == GG_SIM_TRIGGER_SOFTWARE)
    gg_model_adopt (twin->model, GG_SIM_TRIGGER_SELECTOR, 0, selected);
  gg_model_set (twin->model, id, 1);
}

/* Of commands that look alike, it is the one that the selector is on. */
static const Command *
find_command (GgTwin *twin, guint64 address, const guint8 *bytes, gsize size)
{
  const Command *found = NULL;

  for (guint i = 0; i < twin->commands->len; i++) {
    const Command *command = &g_array_index (twin->commands, Command, i);
    if (is_run_by (command, address, bytes, size) &&
        (found == NULL ||
         gg_bindings_is_selected (twin->bindings, GG_SIM_TRIGGER_MODE, command->selected)))
      found = command;
  }
  return found;
}

static GgSimStatus
serve_write (gpointer data, guint64 address, const guint8 *bytes, gsize size)
{
  GgTwin *twin = data;
  const Command *command = find_command (twin, address, bytes, size);
  guint8 before[MAX_WRITE_BYTES];

  /* The register stays as it was, which tells a client that the command is done. */
  if (command != NULL) {
    run_command (twin, command->id, command->selected);
    return GG_SIM_OK;
  }
  if (size > sizeof before)
    return GG_SIM_BAD_VALUE;
  gg_registers_read (twin->model->memory, address, before, size);
  if (!gg_registers_write (twin->model->memory, address, bytes, size))
    return GG_SIM_BAD_ADDRESS;

  GgSimStatus status =
      gg_registers_is_used (twin->inputs, address, size) ? pull (twin, FALSE) : GG_SIM_OK;
  if (status != GG_SIM_OK)
    gg_registers_write (twin->model->memory, address, before, size);
  return status;
}

static GgSimStatus
serve_read (gpointer data, guint64 address, guint8 *bytes, gsize size)
{
  GgTwin *twin = data;

  if (gg_registers_is_used (twin->outputs, address, size))
    publish (twin);
  gg_registers_read (twin->model->memory, address, bytes, size);
  return GG_SIM_OK;
}

static void
add_chunks (gpointer data, GgShot *shot)
{
  GgTwin *twin = data;
  gg_twin_chunks_add (twin->chunks, twin->model, shot);
}

static void
boot (gpointer data)
{
  GgTwin *twin = data;

  gg_registers_copy (twin->model->memory, twin->at_power_up);
  /* The simulator's own features survive a power cycle. */
  for (GgSimFeatureId id = GG_SIM_LINE0; id < GG_SIM_N_FEATURES; id++)
    gg_bindings_put (twin->bindings, id);
  pull (twin, TRUE);
}

static void
free_twin (gpointer data)
{
  GgTwin *twin = data;

  g_clear_pointer (&twin->bindings, gg_bindings_free);
  g_clear_pointer (&twin->map, gg_node_map_free);
  gg_twin_chunks_free (twin->chunks);
  gg_registers_free (twin->at_power_up);
  gg_registers_free (twin->inputs);
  gg_registers_free (twin->outputs);
  g_array_unref (twin->commands);
  g_free (twin);
}

static const GgPortOps port_ops = {read_port, write_port};
static const GgModelFront front = {serve_read, serve_write, add_chunks, boot, free_twin};

static void
overlay (guint64 address, const guint8 *bytes, gsize size, gpointer data)
{
  GgTwin *twin = data;
  gg_registers_write (twin->model->memory, narrow (twin, address), bytes, size);
}

static void
name_after_description (GgTwin *twin)
{
  ArvGcRegisterDescriptionNode *root = ARV_GC_REGISTER_DESCRIPTION_NODE (
      arv_dom_document_get_document_element (ARV_DOM_DOCUMENT (twin->map->genicam)));
  const char *names[] = {arv_dom_element_get_attribute (ARV_DOM_ELEMENT (root), "VendorName"),
                         arv_dom_element_get_attribute (ARV_DOM_ELEMENT (root), "ModelName")};

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (names[i] != NULL)
      g_strlcpy (twin->model->strings[GG_SIM_VENDOR + i], names[i], 32);
  g_strdelimit (twin->model->strings[GG_SIM_VENDOR], "_", ' ');

  GgBindings *bindings = gg_bindings_new (twin->map->tree, twin->model);
  for (GgSimFeatureId id = GG_SIM_VENDOR; id <= GG_SIM_SERIAL; id++)
    gg_bindings_put (bindings, id);
  gg_bindings_free (bindings);
}

/* USB3 Vision has its names where GigE Vision has its addresses. */
static gboolean
has_other_bootstrap (const GgTree *tree)
{
  ArvGcNode *vendor = gg_node_find_register (gg_tree_look_up (tree, "DeviceVendorName", NULL));
  return vendor != NULL &&
         arv_gc_register_get_address (ARV_GC_REGISTER (vendor), NULL) < GG_GVBS_VENDOR;
}

static void
serve_description (GgModel *model, char *xml)
{
  GString *padded = g_string_new (xml);

  while (padded->len % 4 != 0)
    g_string_append_c (padded, '\n');
  g_free (model->xml);
  model->xml_bytes = padded->len;
  model->xml = g_string_free (padded, FALSE);
  for (model->xml_address = XML_ADDRESS;
       model->xml_address > GG_MAX_DESCRIPTION_BYTES &&
       gg_registers_is_used (model->memory, model->xml_address, model->xml_bytes);)
    model->xml_address -= GG_MAX_DESCRIPTION_BYTES;
}

static void
bring_to_life (GgTwin *twin, const GgTwinFile *file)
{
  GgModel *model = twin->model;
  const GgTree *tree = twin->map->tree;

  gg_seed_registers (tree, (guint) gg_model_get (model, GG_SIM_WIDTH),
                     (guint) gg_model_get (model, GG_SIM_HEIGHT));
  name_after_description (twin);
  /* What a saved twin could not read keeps its seed. */
  gg_registers_for_each_run (file->registers, overlay, twin);
  gg_registers_copy (twin->at_power_up, model->memory);
  gg_find_banks (tree, model->memory, model->is_gige ? G_MAXUINT32 : G_MAXUINT64);
  gg_registers_copy (model->memory, twin->at_power_up);

  twin->bindings = gg_bindings_new (tree, model);
  learn_commands (twin);
  model->has_other_bootstrap = has_other_bootstrap (tree);
  /* Such a camera sends its image as one chunk among others, and announces no geometry. */
  model->sends_image_as_chunk = gg_node_map_find_image_chunk (twin->map, NULL);
  model->front = &front;
  model->front_data = twin;
  serve_description (model, file->xml);
  pull (twin, TRUE);
  publish (twin);
}

GgTwin *
gg_twin_new (GgModel *model, const char *path, GError **error)
{
  g_autoptr (GgTwinFile) file = gg_twin_file_read (path, error);
  if (file == NULL)
    return NULL;

  GgTwin *twin = g_new (GgTwin, 1);
  *twin = (GgTwin){.model = model,
                   .chunks = gg_twin_chunks_new (),
                   .at_power_up = gg_registers_new (),
                   .commands = g_array_new (FALSE, FALSE, sizeof (Command)),
                   .inputs = gg_registers_new (),
                   .outputs = gg_registers_new ()};
  twin->map = gg_node_map_new (file->xml, strlen (file->xml), TRUE, &port_ops, twin, error);
  if (twin->map == NULL) {
    gg_prefix_error (error, "%s: ", path);
    free_twin (twin);
    return NULL;
  }
  bring_to_life (twin, file);
  if (!twin->has_clash)
    return twin;
  gg_set_error (error, GG_ERROR_UNSUPPORTED,
                "%s has its registers above 4 GiB, as a frame grabber's modules do, and GigE "
                "Vision cannot address them",
                path);
  return NULL;
}

static GgSimFeatureId
find_bound (const GgTwin *twin, ArvGcNode *node)
{
  for (GgSimFeatureId id = 1; id < GG_SIM_N_FEATURES; id++)
    if (gg_bindings_get_node (twin->bindings, id) == node)
      return id;
  return GG_SIM_NONE;
}

/* Leaves `node` NULL for one of the simulator's own features that the description lacks. */
static gboolean
find (const GgTwin *twin, const char *name, ArvGcNode **node, GError **error)
{
  gboolean is_own = g_ascii_strncasecmp (name, "Sim", 3) == 0 ||
                    g_ascii_strcasecmp (name, gg_sim_features[GG_SIM_RESET].name) == 0;

  *node = gg_tree_find (twin->map->tree, name, is_own ? NULL : error);
  return *node != NULL || is_own;
}

static gboolean
set_setting (GgTwin *twin, ArvGcNode *node, const char *text, GError **error)
{
  g_autoptr (GgRegisters) before = gg_registers_new ();

  gg_registers_copy (before, twin->model->memory);
  if (!gg_node_write (node, text, error))
    return FALSE;
  if (pull (twin, FALSE) == GG_SIM_OK)
    return TRUE;
  gg_registers_copy (twin->model->memory, before);
  return gg_fail (error, GG_ERROR_INVALID, "%s is locked during acquisition",
                  gg_node_get_name (node));
}

gboolean
gg_twin_set_text (GgTwin *twin, const char *name, const char *text, GError **error)
{
  ArvGcNode *node = NULL;

  if (!find (twin, name, &node, error))
    return FALSE;
  if (node == NULL)
    return gg_model_set_text (twin->model, name, text, error);

  /* The owner may write even the read-only names, such as the serial number. */
  GgSimFeatureId id = find_bound (twin, node);
  if (id == GG_SIM_NONE || (gg_sim_features[id].type != GG_FEATURE_COMMAND &&
                            gg_sim_features[id].type != GG_FEATURE_STRING))
    return set_setting (twin, node, text, error);

  for (guint i = 0; id == GG_SIM_TRIGGER_SOFTWARE && i < GG_SIM_MAX_SELECTED; i++)
    if (gg_bindings_is_selected (twin->bindings, GG_SIM_TRIGGER_MODE, i))
      gg_model_adopt (twin->model, GG_SIM_TRIGGER_SELECTOR, 0, i);
  if (!gg_model_set_text (twin->model, gg_sim_features[id].name, text, error))
    return FALSE;
  gg_bindings_put (twin->bindings, id);
  return TRUE;
}

char *
gg_twin_get_text (GgTwin *twin, const char *name, GError **error)
{
  ArvGcNode *node = NULL;

  if (!find (twin, name, &node, error))
    return NULL;
  publish (twin);
  return node != NULL ? gg_node_read (node, error) : gg_model_get_text (twin->model, name, error);
}

gboolean
gg_twin_get_kind (GgTwin *twin, const char *name, GgFeatureKind *kind, GError **error)
{
  ArvGcNode *node = NULL;

  if (!find (twin, name, &node, error))
    return FALSE;
  return node != NULL ? gg_node_get_type (node, kind) : gg_model_get_kind (name, kind, error);
}
