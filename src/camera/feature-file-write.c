/* Writes selectors as plain lines, the form that every version of GenApi reads. */
#include "camera/feature-file.h"

#include "base/error.h"
#include "camera/locks.h"
#include "genicam/selectors.h"

#define MAX_INDICES 65536

typedef struct {
  const GgTree *tree;
  GPtrArray *lines;
  GError *error; /* only a camera that is out of reach; other features are passed over */
} Writer;

static gboolean
go_on (Writer *writer, GError *cause)
{
  if (g_error_matches (cause, GG_ERROR, GG_ERROR_CAMERA) && writer->error == NULL)
    writer->error = cause;
  else if (cause != NULL)
    g_error_free (cause);
  return cause == NULL && writer->error == NULL;
}

static void
add_line (Writer *writer, ArvGcNode *node, const char *value)
{
  if (ARV_IS_GC_BOOLEAN (node))
    value = g_str_equal (value, "true") ? "1" : "0";
  gg_assignments_add (writer->lines, 0, gg_node_get_name (node), value);
}

/* Pausing a stream would free what only the acquisition locks. Another lock, such as that of an
 * automatic exposure, would make the line fail when it is loaded. */
static gboolean
is_held_by_a_setting (const Writer *writer, ArvGcNode *node)
{
  return !gg_node_reshapes (node) && gg_node_is_locked_when_stopped (writer->tree, node);
}

/* Writes `node` for every setting of the selectors from `level` on. */
static void
add_feature (Writer *writer, ArvGcNode *node, const GPtrArray *selectors, guint level)
{
  ArvGcNode *subject = level < selectors->len ? selectors->pdata[level] : node;
  GError *cause = NULL;
  g_autofree char *present = gg_node_read (subject, &cause);
  GgAccess access;

  if (!go_on (writer, cause))
    return;
  if (subject == node) {
    /* A camera may hold a value that it would not take, such as an entry that it does not list. */
    if (gg_node_get_access (node, &access, NULL) && access.allows_writing &&
        !(access.is_locked && is_held_by_a_setting (writer, node)) &&
        gg_node_check (node, present, FALSE, NULL))
      add_line (writer, node, present);
    return;
  }

  g_auto (GStrv) selections =
      gg_selector_is_setting (subject) ? NULL : gg_selector_list_values (subject, MAX_INDICES);
  gboolean has_moved = FALSE;
  for (char **selection = selections; selection && *selection && writer->error == NULL;
       selection++) {
    guint start = writer->lines->len;
    cause = NULL;
    gg_node_write (subject, *selection, &cause);
    if (!go_on (writer, cause))
      continue;
    has_moved = TRUE;
    add_line (writer, subject, *selection);
    guint selected = writer->lines->len;
    add_feature (writer, node, selectors, level + 1);
    if (writer->lines->len == selected)
      g_ptr_array_set_size (writer->lines, (gint) start);
  }
  if (!has_moved)
    add_feature (writer, node, selectors, level + 1);
  else if (writer->error == NULL && gg_node_write (subject, present, NULL))
    add_line (writer, subject, present);
}

static gboolean
is_marked (ArvGcNode *node)
{
  return g_strcmp0 (gg_node_get_text (node, "Streamable"), "Yes") == 0;
}

/* FLIR and Point Grey mark only a few features of the link. */
static gboolean
has_full_marks (const GgTree *tree)
{
  static const char *const basics[] = {"Width", "Height", "PixelFormat", "TriggerMode"};
  gboolean has_any = FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (basics); i++) {
    ArvGcNode *node = gg_tree_find (tree, basics[i], NULL);
    GgAccess access;
    if (node != NULL && !is_marked (node) && gg_node_get_access (node, &access, NULL) &&
        access.allows_writing)
      return FALSE;
  }
  for (guint i = 0; i < tree->n_own; i++)
    has_any |= is_marked (tree->features->pdata[i]);
  return has_any;
}

static gboolean
has_prefix_among (const char *name, const char *const *prefixes)
{
  for (; *prefixes != NULL; prefixes++)
    if (g_str_has_prefix (name, *prefixes))
      return TRUE;
  return FALSE;
}

/* Not the connection, the camera's identity and flash memory, or data that it would send on. */
static gboolean
is_setting (ArvGcNode *node)
{
  static const char *const others[] = {"Gev",
                                       "U3V",
                                       "Cxp",
                                       "TLParamsLocked",
                                       "DeviceUserID",
                                       "DeviceLinkHeartbeat",
                                       "DeviceStreamChannel",
                                       "DeviceEventChannel",
                                       "File",
                                       "UserSet",
                                       "UserDefined",
                                       "Test",
                                       "Transmit",
                                       "Receive",
                                       "Defect",
                                       "ActivePage",
                                       "Firmware",
                                       "Timestamp",
                                       NULL};
  static const char *const exceptions[] = {"GevSCPSPacketSize", "GevSCPD",     "GevSCFTD",
                                           "GevIEEE1588",       "TestPattern", "TestImage",
                                           "DefectCorrect",     NULL};
  const char *name = gg_node_get_name (node);

  return g_strcmp0 (gg_node_get_text (node, "Visibility"), "Invisible") != 0 &&
         (!has_prefix_among (name, others) ||
          (has_prefix_among (name, exceptions) && !g_str_has_prefix (name, "GevSCPDirection")));
}

/* The camera's settings, as the plain lines of a file that would restore them. Steps through the
 * selectors, and puts them back. */
static GPtrArray *
collect_lines (const GgTree *tree, GError **error)
{
  g_autoptr (GPtrArray) lines = gg_assignments_new ();
  Writer writer = {tree, lines, NULL};
  gboolean goes_by_marks = has_full_marks (tree);
  /* Some descriptions lock even their selectors during an acquisition. */
  gboolean is_lifted = gg_lift_host_lock (tree);

  for (guint i = 0; i < tree->n_own && writer.error == NULL; i++) {
    ArvGcNode *node = tree->features->pdata[i];
    g_autoptr (GPtrArray) selectors = gg_tree_list_selectors (tree, node);
    if ((goes_by_marks ? is_marked (node) : is_setting (node)) && !ARV_IS_GC_COMMAND (node) &&
        arv_gc_feature_node_get_actual_access_mode (ARV_GC_FEATURE_NODE (node)) ==
            ARV_GC_ACCESS_MODE_RW)
      add_feature (&writer, node, selectors, 0);
  }
  if (is_lifted)
    gg_lock_parameters (tree, TRUE);
  if (writer.error != NULL) {
    g_propagate_error (error, writer.error);
    return NULL;
  }
  return g_steal_pointer (&lines);
}

/* `selected` has the latest line of each selector. */
static GPtrArray *
spell_selection (const GgTree *tree, ArvGcNode *node, GHashTable *selected)
{
  g_autoptr (GPtrArray) selectors = gg_tree_list_selectors (tree, node);
  g_autoptr (GPtrArray) selection = gg_assignments_new ();

  for (guint i = 0; i < selectors->len; i++) {
    const GgAssignment *choice = g_hash_table_lookup (selected, selectors->pdata[i]);
    if (choice != NULL)
      gg_assignments_add (selection, 0, choice->name, choice->value);
  }
  return selection->len > 0 ? g_steal_pointer (&selection) : NULL;
}

static guint
count_selectors (const GgAssignment *assignment)
{
  return assignment->selection != NULL ? assignment->selection->len : 0;
}

/* A selector may have a value for each setting of an outer one, which must then be set after it. */
static gint
compare_depths (gconstpointer a, gconstpointer b)
{
  return (gint) count_selectors (*(GgAssignment **) b) -
         (gint) count_selectors (*(GgAssignment **) a);
}

GPtrArray *
gg_settings_collect_with_selections (const GgTree *tree, GError **error)
{
  g_autoptr (GPtrArray) lines = collect_lines (tree, error);
  g_autoptr (GHashTable) selected = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) spelt = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  if (lines == NULL)
    return NULL;
  GPtrArray *settings = gg_assignments_new (), *selectors = gg_assignments_new ();
  for (guint i = 0; i < lines->len; i++) {
    GgAssignment *line = lines->pdata[i];
    ArvGcNode *node = gg_tree_look_up (tree, line->name, NULL);
    gboolean is_selector = gg_node_is_selector (node) && !gg_selector_is_setting (node);
    g_autoptr (GPtrArray) selection = spell_selection (tree, node, selected);
    g_autofree char *key = gg_assignment_make_key (line->name, selection);
    GgAssignment *setting = g_hash_table_lookup (spelt, key);

    if (setting == NULL) {
      setting = gg_assignments_add (is_selector ? selectors : settings, 0, line->name, NULL);
      setting->selection = g_steal_pointer (&selection);
      g_hash_table_insert (spelt, g_steal_pointer (&key), setting);
    }
    g_free (setting->value);
    setting->value = g_strdup (line->value);
    if (is_selector)
      g_hash_table_insert (selected, node, line);
  }
  g_ptr_array_sort (selectors, compare_depths);
  g_ptr_array_extend_and_steal (settings, selectors);
  return settings;
}

gboolean
gg_feature_file_write (const char *path, const GgTree *tree, const char *identity, GError **error)
{
  g_autoptr (GPtrArray) lines = collect_lines (tree, error);
  g_autoptr (GString) text = g_string_new ("# {05D8C294-F295-4dfb-9D01-096BD04049F4}\n"
                                           "# GenApi persistence file (version 3.1.0)\n");
  g_autoptr (GError) cause = NULL;

  if (lines == NULL)
    return FALSE;
  g_string_append_printf (text, "# Device = %s\n", identity);
  for (guint i = 0; i < lines->len; i++) {
    const GgAssignment *line = lines->pdata[i];
    g_string_append_printf (text, "%s\t%s\n", line->name, line->value);
  }
  return g_file_set_contents (path, text->str, (gssize) text->len, &cause) ||
         gg_fail (error, GG_ERROR_IO, "%s", cause->message);
}
