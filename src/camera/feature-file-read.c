#include "camera/feature-file.h"

#include "base/error.h"
#include "base/text-file.h"
#include "base/text.h"

#include <string.h>

#define MAX_LISTED 20
/* A dot follows a module's prefix. */
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_."
#define SEPARATORS "=,;:"
#define BLANKS " \t"

typedef struct {
  GPtrArray *assignments;
  GString *problems;
  guint n_problems, n_sections, line;
} Reader;

static void
complain (Reader *reader, const char *problem, const char *line)
{
  g_autofree char *start = g_strndup (line, 60);
  g_autofree char *shown = gg_text_make_printable (g_strdelimit (start, "\t", ' '));

  if (reader->n_problems++ < MAX_LISTED)
    g_string_append_printf (reader->problems, "\n  line %u: %s: %s", reader->line, problem, shown);
}

/* Vendors write a tab; people and spreadsheets write any of the others. */
static char *
skip_separator (char *at)
{
  at += strspn (at, BLANKS);
  if (*at != '\0' && strchr (SEPARATORS, *at) != NULL)
    at++;
  return at + strspn (at, BLANKS);
}

/* Cuts a name, quoted or not, off the front of `*at`. */
static char *
take_name (char **at)
{
  gsize quotes = **at == '"', length = strspn (*at + quotes, NAME_CHARACTERS);
  char *end = *at + quotes + length, *name = NULL;

  if (length == 0 || strchr ("0123456789.", (*at)[quotes]) != NULL || (quotes && *end++ != '"') ||
      (*end != '\0' && *end != '{' && skip_separator (end) == end))
    return NULL;
  name = g_strndup (*at + quotes, length);
  *at = skip_separator (end);
  return name;
}

GPtrArray *
gg_selection_parse (const char *text, gsize length)
{
  g_autofree char *inside = g_strndup (text, length);
  g_auto (GStrv) pieces = g_strsplit_set (inside, BLANKS SEPARATORS, 0);
  g_autoptr (GPtrArray) selection = gg_assignments_new ();
  const char *name = NULL;

  for (char **piece = pieces; *piece != NULL; piece++) {
    if (**piece != '\0' && name != NULL)
      gg_assignments_add (selection, 0, g_steal_pointer (&name), *piece);
    else if (**piece != '\0')
      name = *piece;
  }
  return name == NULL && selection->len > 0 ? g_steal_pointer (&selection) : NULL;
}

/* Drops a spreadsheet's empty cells and quotes. */
static char *
trim_value (char *value, gboolean has_cells)
{
  gsize length = strlen (value);

  while (length > 0 && strchr (has_cells ? BLANKS ",;" : BLANKS, value[length - 1]) != NULL)
    length--;
  if (length >= 2 && value[0] == '"' && value[length - 1] == '"') {
    value++;
    length -= 2;
  }
  value[length] = '\0';
  return value;
}

static void
read_assignment (Reader *reader, char *line)
{
  char *at = line;
  g_autofree char *name = take_name (&at);
  g_autoptr (GPtrArray) selection = NULL;

  if (name == NULL) {
    complain (reader, "expected a feature name and a value", line);
    return;
  }
  gboolean has_cells = strcspn (line, ",;") < (gsize) (at - line);
  if (at[0] == '{' || (at[0] == '"' && at[1] == '{')) {
    char *open = strchr (at, '{'), *close = strchr (at, '}');
    if (close == NULL ||
        (selection = gg_selection_parse (open + 1, (gsize) (close - open - 1))) == NULL) {
      complain (reader, "expected {Selector=Value}", line);
      return;
    }
    at = skip_separator (close + 1 + (close[1] == '"'));
  }
  gg_assignments_add (reader->assignments, reader->line, name, trim_value (at, has_cells))
      ->selection = g_steal_pointer (&selection);
}

static void
read_line (Reader *reader, char *line)
{
  line += strspn (line, BLANKS);
  if (line[strspn (line, BLANKS ",;\"")] == '\0' || line[line[0] == '"'] == '#')
    return;
  if (line[0] != '[')
    read_assignment (reader, line);
  else if (++reader->n_sections > 1)
    complain (reader, "a second section; keep only the one that you want to load", line);
}

/* Whatever stands above the format's own first line, a comment with a GUID, is a title. */
static const char *
find_start (const char *text)
{
  g_autoptr (GRegex) header =
      g_regex_new ("(*ANYCRLF)^[ \t\"]*#[ \t]*\\{(05D8C294|4709CB3C)-",
                   G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_CASELESS, 0, NULL);
  g_autoptr (GMatchInfo) found = NULL;
  gint offset = 0;

  if (g_regex_match (header, text, 0, &found))
    g_match_info_fetch_pos (found, 0, &offset, NULL);
  /* Below more than a few lines, it is a second file that was appended to settings. */
  return offset <= 256 && memchr (text, '\t', (gsize) offset) == NULL ? text + offset : text;
}

static GPtrArray *
parse_lines (char *text, const char *path, GError **error)
{
  g_autoptr (GPtrArray) assignments = gg_assignments_new ();
  g_autoptr (GString) problems = g_string_new (NULL);
  Reader reader = {assignments, problems, 0, 0, 0};
  char *line = text;
  const char *start = find_start (line);

  while (*line != '\0') {
    char *end = line + strcspn (line, "\r\n");
    char *next = *end == '\0' ? end : end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
    *end = '\0';
    reader.line++;
    if (line >= start)
      read_line (&reader, line);
    line = next;
  }

  if (reader.n_problems == 0)
    return g_steal_pointer (&assignments);
  gg_set_error (error, GG_ERROR_INVALID, "%s has %u bad line%s, so nothing was set:%s", path,
                reader.n_problems, reader.n_problems > 1 ? "s" : "", problems->str);
  return NULL;
}

/* Where XML begins, perhaps below a title; NULL if the text is none. No other line starts with <.
 */
static char *
find_xml (char *text)
{
  char *tag = strchr (text, '<'), *line = tag;

  while (line != NULL && line > text && strchr (BLANKS, line[-1]) != NULL)
    line--;
  return tag != NULL && (line == text || strchr ("\r\n", line[-1]) != NULL) &&
                 (line == text || strstr (tag, "</") != NULL)
             ? tag
             : NULL;
}

GPtrArray *
gg_feature_file_read (const char *path, GError **error)
{
  g_autofree char *whole = gg_text_file_read (path, "a feature file", error);
  if (whole == NULL)
    return NULL;

  char *text = whole, *xml = find_xml (text);
  /* A title becomes empty lines, which keeps the lines' numbers. */
  for (char *at = text; xml != NULL && at < xml; at++)
    *at = *at == '\n' ? '\n' : ' ';
  g_autoptr (GPtrArray) assignments =
      xml != NULL ? gg_vimba_file_parse (text, path, error) : parse_lines (text, path, error);
  if (assignments == NULL || assignments->len > 0)
    return g_steal_pointer (&assignments);
  gg_set_error (error, GG_ERROR_INVALID, "%s holds no settings", path);
  return NULL;
}
