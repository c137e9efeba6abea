/* Writes selectors as plain lines, the form that every version of GenApi reads. */
#include "camera/feature-file.h"

#include "base/error.h"

#define MAX_INDICES 65536

typedef struct {
  GString *text;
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
  g_string_append_printf (writer->text, "%s\t%s\n", gg_node_get_name (node), value);
}

static GStrv
list_selections (ArvGcNode *selector)
{
  if (ARV_IS_GC_ENUMERATION (selector))
    return gg_node_list_choices (selector);

  GPtrArray *indices = g_ptr_array_new ();
  if (ARV_IS_GC_INTEGER (selector)) {
    ArvGcInteger *integer = ARV_GC_INTEGER (selector);
    gint64 first = arv_gc_integer_get_min (integer, NULL),
           step = arv_gc_integer_get_inc (integer, NULL);
    guint64 span = (guint64) arv_gc_integer_get_max (integer, NULL) - (guint64) first;

    step = MAX (step, 1);
    for (guint64 i = 0; i <= span / (guint64) step && i < MAX_INDICES; i++)
      g_ptr_array_add (indices, g_strdup_printf ("%" G_GINT64_FORMAT,
                                                 (gint64) ((guint64) first + i * (guint64) step)));
  }
  g_ptr_array_add (indices, NULL);
  return (GStrv) g_ptr_array_free (indices, FALSE);
}

/* Writes `node` for every setting of the selectors from `level` on. */
static void
add_feature (Writer *writer, ArvGcNode *node, const GPtrArray *selectors, guint level)
{
  ArvGcNode *subject = level < selectors->len ? selectors->pdata[level] : node;
  GError *cause = NULL;
  g_autofree char *present = gg_node_read (subject, &cause);

  if (!go_on (writer, cause))
    return;
  if (subject == node) {
    add_line (writer, node, present);
    return;
  }

  g_auto (GStrv) selections = list_selections (subject);
  for (char **selection = selections; *selection != NULL && writer->error == NULL; selection++) {
    cause = NULL;
    gg_node_write (subject, *selection, &cause);
    if (go_on (writer, cause)) {
      add_line (writer, subject, *selection);
      add_feature (writer, node, selectors, level + 1);
    }
  }
  if (writer->error == NULL && gg_node_write (subject, present, NULL))
    add_line (writer, subject, present);
}

gboolean
gg_feature_file_write (const char *path, const GgTree *tree, const char *identity, GError **error)
{
  g_autoptr (GString) text = g_string_new ("# {05D8C294-F295-4dfb-9D01-096BD04049F4}\n"
                                           "# GenApi persistence file (version 3.1.0)\n");
  g_autoptr (GError) cause = NULL;
  Writer writer = {text, NULL};
  gboolean has_marks = FALSE;

  g_string_append_printf (text, "# Device = %s\n", identity);
  for (guint i = 0; i < tree->features->len; i++)
    has_marks |= gg_node_is_streamable (tree->features->pdata[i]);

  for (guint i = 0; i < tree->features->len && writer.error == NULL; i++) {
    ArvGcNode *node = tree->features->pdata[i];
    g_autoptr (GPtrArray) selectors = gg_tree_list_selectors (tree, node);
    if ((!has_marks || gg_node_is_streamable (node)) && gg_node_allows_writing (node))
      add_feature (&writer, node, selectors, 0);
  }
  if (writer.error != NULL) {
    g_propagate_error (error, writer.error);
    return FALSE;
  }
  return g_file_set_contents (path, text->str, (gssize) text->len, &cause) ||
         gg_fail (error, GG_ERROR_IO, "%s", cause->message);
}
