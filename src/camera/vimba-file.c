/* The XML in which Allied Vision's Vimba saves settings. Those of the camera are <Feature>
 * elements, with the value as text or as an attribute. Groups of them may name a selection. */
#include "camera/feature-file.h"

#include "base/error.h"

typedef struct {
  GPtrArray *inside, *outside; /* of <RemoteDevice>, which old files do not have */
  gboolean has_remote_device;
  GgAssignment *open; /* whose value is the text that comes */
} Reader;

static gboolean
is_in (GMarkupParseContext *context, const char *tag)
{
  for (const GSList *at = g_markup_parse_context_get_element_stack (context); at; at = at->next)
    if (g_ascii_strcasecmp (at->data, tag) == 0)
      return TRUE;
  return FALSE;
}

static const char *
find_attribute (const char **names, const char **values, const char *wanted)
{
  for (; *names != NULL; names++, values++)
    if (g_ascii_strcasecmp (*names, wanted) == 0)
      return *values;
  return NULL;
}

static void
enter_element (GMarkupParseContext *context, const char *tag, const char **names,
               const char **values, gpointer data, GError **error)
{
  Reader *reader = data;
  const char *name = find_attribute (names, values, "Name"),
             *value = find_attribute (names, values, "Value");
  gboolean is_feature = g_ascii_strcasecmp (tag, "Feature") == 0;
  gint line = 0;

  reader->open = NULL;
  if (g_slist_length ((GSList *) g_markup_parse_context_get_element_stack (context)) > 64) {
    g_set_error (error, G_MARKUP_ERROR, G_MARKUP_ERROR_INVALID_CONTENT, "it is nested too deeply");
  } else if (g_ascii_strcasecmp (tag, "RemoteDevice") == 0) {
    if (reader->has_remote_device)
      g_set_error (error, G_MARKUP_ERROR, G_MARKUP_ERROR_INVALID_CONTENT,
                   "a second <RemoteDevice>; keep only the one that you want to load");
    reader->has_remote_device = TRUE;
  } else if (is_feature && name == NULL) {
    g_set_error (error, G_MARKUP_ERROR, G_MARKUP_ERROR_MISSING_ATTRIBUTE,
                 "a <Feature> has no Name");
  } else if ((is_feature || (g_ascii_strcasecmp (tag, "SelectorGroup") == 0 && name && value)) &&
             g_strcmp0 (find_attribute (names, values, "Type"), "Command") != 0) {
    g_markup_parse_context_get_position (context, &line, NULL);
    GgAssignment *assignment =
        gg_assignments_add (is_in (context, "RemoteDevice") ? reader->inside : reader->outside,
                            (guint) line, name, value != NULL ? value : "");
    reader->open = value == NULL ? assignment : NULL;
  }
}

static void
leave_element (GMarkupParseContext *context G_GNUC_UNUSED, const char *tag G_GNUC_UNUSED,
               gpointer data, GError **error G_GNUC_UNUSED)
{
  ((Reader *) data)->open = NULL;
}

static void
take_text (GMarkupParseContext *context G_GNUC_UNUSED, const char *text, gsize length,
           gpointer data, GError **error G_GNUC_UNUSED)
{
  GgAssignment *assignment = ((Reader *) data)->open;

  if (assignment == NULL || assignment->value[0] != '\0')
    return;
  g_free (assignment->value);
  assignment->value = g_strstrip (g_strndup (text, length));
}

GPtrArray *
gg_vimba_file_parse (const char *text, const char *path, GError **error)
{
  static const GMarkupParser parser = {enter_element, leave_element, take_text, NULL, NULL};
  g_autoptr (GPtrArray) inside = gg_assignments_new (), outside = gg_assignments_new ();
  Reader reader = {inside, outside, FALSE, NULL};
  g_autoptr (GMarkupParseContext) context = g_markup_parse_context_new (
      &parser, G_MARKUP_TREAT_CDATA_AS_TEXT | G_MARKUP_PREFIX_ERROR_POSITION, &reader, NULL);
  g_autoptr (GError) cause = NULL;

  if (g_markup_parse_context_parse (context, text, -1, &cause) &&
      g_markup_parse_context_end_parse (context, &cause))
    return g_ptr_array_ref (reader.has_remote_device ? inside : outside);
  gg_set_error (error, GG_ERROR_INVALID, "%s has bad XML, so nothing was set: %.300s", path,
                cause->message);
  return NULL;
}
