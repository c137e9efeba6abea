#include "pipeline/yaml-entries.h"

#include "base/error.h"

#include <string.h>
#include <yaml.h>

#define MAX_DEPTH 32

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (yaml_parser_t, yaml_parser_delete)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (yaml_event_t, yaml_event_delete)

static void
free_entry (GgYamlEntry *entry)
{
  for (guint i = 0; i < GG_MAX_ENTRY_VALUES; i++)
    g_free (entry->values[i]);
  g_free (entry->key);
  g_free (entry);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgYamlEntry, free_entry)

static gboolean
read_event (yaml_parser_t *parser, yaml_event_t *event, GError **error)
{
  yaml_event_delete (event);
  return yaml_parser_parse (parser, event) ||
         gg_fail (error, GG_ERROR_INVALID, "line %zu is not YAML: %s",
                  parser->problem_mark.line + 1,
                  parser->problem != NULL ? parser->problem : "it is too large");
}

static const char *
get_text (const yaml_event_t *event)
{
  return event->type == YAML_SCALAR_EVENT ? (const char *) event->data.scalar.value : "";
}

/* Reads the node that begins with `first`. `entry` gets its scalars, or is NULL. */
static gboolean
read_node (yaml_parser_t *parser, const yaml_event_t *first, guint depth, GgYamlEntry *entry,
           GError **error)
{
  gboolean is_mapping = first->type == YAML_MAPPING_START_EVENT, is_data = FALSE;
  g_auto (yaml_event_t) event = {0};

  if (!is_mapping && first->type != YAML_SEQUENCE_START_EVENT) {
    if (entry != NULL && entry->n_values++ < GG_MAX_ENTRY_VALUES)
      entry->values[entry->n_values - 1] = g_strdup (get_text (first));
    return TRUE;
  }
  if (depth == MAX_DEPTH)
    return gg_fail (error, GG_ERROR_LIMIT, "line %zu is nested more than %d deep",
                    first->start_mark.line + 1, MAX_DEPTH);
  while (read_event (parser, &event, error)) {
    if (event.type == YAML_MAPPING_END_EVENT || event.type == YAML_SEQUENCE_END_EVENT)
      return TRUE;
    if (!read_node (parser, &event, depth + 1, !is_mapping || is_data ? entry : NULL, error))
      break;
    is_data = g_ascii_strcasecmp (get_text (&event), "data") == 0;
  }
  return FALSE;
}

static void
add_entry (GHashTable *entries, GgYamlEntry *entry)
{
  GString *name = g_string_new (NULL);

  for (const char *at = entry->key; *at != '\0'; at++)
    if (strchr ("_- ", *at) == NULL)
      g_string_append_c (name, g_ascii_tolower (*at));

  const GgYamlEntry *earlier = g_hash_table_lookup (entries, name->str);
  for (guint i = 0; earlier != NULL && i < GG_MAX_ENTRY_VALUES; i++)
    entry->is_repeated |=
        earlier->is_repeated || g_strcmp0 (earlier->values[i], entry->values[i]) != 0;
  g_hash_table_replace (entries, g_string_free (name, FALSE), entry);
}

static gboolean
read_mapping (yaml_parser_t *parser, GHashTable *entries, GError **error)
{
  g_auto (yaml_event_t) event = {0};

  while (read_event (parser, &event, error)) {
    if (event.type == YAML_MAPPING_END_EVENT)
      return TRUE;
    g_autoptr (GgYamlEntry) entry = g_new0 (GgYamlEntry, 1);
    entry->key = g_strdup (get_text (&event));
    entry->line = event.start_mark.line + 1;
    if (!read_node (parser, &event, 1, NULL, error) || !read_event (parser, &event, error) ||
        !read_node (parser, &event, 1, entry, error))
      break;
    add_entry (entries, g_steal_pointer (&entry));
  }
  return FALSE;
}

GHashTable *
gg_yaml_read_entries (char *text, GError **error)
{
  g_autoptr (GHashTable) entries =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) free_entry);
  g_auto (yaml_parser_t) parser = {0};
  g_auto (yaml_event_t) event = {0};

  /* OpenCV's "%YAML:1.0" is no directive that YAML knows. It becomes the start of a document. */
  for (char *at = text; (at = strchr (at, '%')) != NULL; at++)
    if (g_ascii_strncasecmp (at, "%YAML", strlen ("%YAML")) == 0 &&
        (at == text || strchr ("\r\n", at[-1]) != NULL))
      memset (memset (at, ' ', strcspn (at, "\r\n")), '-', 3);

  yaml_parser_initialize (&parser);
  yaml_parser_set_input_string (&parser, (const guchar *) text, strlen (text));
  while (event.type != YAML_STREAM_END_EVENT)
    if (!read_event (&parser, &event, error) ||
        !(event.type == YAML_MAPPING_START_EVENT ? read_mapping (&parser, entries, error)
                                                 : read_node (&parser, &event, 0, NULL, error)))
      return NULL;
  return g_steal_pointer (&entries);
}
