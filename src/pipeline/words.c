#include "pipeline/words.h"

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"

#include <string.h>

/* The length of the white space character at `at`, or 0. Pasted text brings no-break spaces, and
 * text from a file a byte order mark. */
static gsize
measure_space (const char *at)
{
  gunichar c = g_utf8_get_char_validated (at, -1);
  gboolean is_space =
      g_unichar_validate (c) && (g_unichar_isspace (c) || c == '\v' || c == 0x85 || c == 0xFEFF);
  return is_space ? (gsize) (g_utf8_next_char (at) - at) : 0;
}

/* On Windows it escapes only the apostrophe, as g_shell_quote() has it do. */
static gboolean
is_backslash_of_path (const char *at, char quote)
{
  return at[0] == '\\' && G_IS_DIR_SEPARATOR (at[0]) && quote != '\'' &&
         (quote != 0 || at[1] != '\'');
}

/* Outside quotes, makes all white space plain and drops it next to "=" and ",". */
static char *
tidy_spaces (const char *text)
{
  GString *tidy = g_string_new (NULL);
  char quote = 0;
  gboolean is_space_due = FALSE, is_joining = TRUE;

  while (*text != '\0') {
    gsize space = quote == 0 ? measure_space (text) : 0;
    if (space > 0) {
      is_space_due = !is_joining;
      text += space;
      continue;
    }
    is_joining = quote == 0 && (*text == '=' || *text == ',');
    if (is_space_due && !is_joining)
      g_string_append_c (tidy, ' ');
    is_space_due = FALSE;

    /* The text has no comments. */
    if (is_backslash_of_path (text, quote) || (*text == '#' && quote == 0))
      g_string_append_c (tidy, '\\');
    else if (*text == '\\' && quote != '\'' && text[1] != '\0')
      g_string_append_c (tidy, *text++);
    else if (*text == quote)
      quote = 0;
    else if (quote == 0 && (*text == '"' || *text == '\''))
      quote = *text;
    g_string_append_c (tidy, *text++);
  }
  return g_string_free (tidy, FALSE);
}

GStrv
gg_pipeline_split (const char *text, GError **error)
{
  g_autoptr (GError) shell_error = NULL;
  GStrv words = NULL;

  if (strnlen (text, GG_MAX_PIPELINE_BYTES + 1) > GG_MAX_PIPELINE_BYTES) {
    gg_set_error (error, GG_ERROR_LIMIT, "Pipeline text is limited to %d bytes",
                  GG_MAX_PIPELINE_BYTES);
    return NULL;
  }

  g_autofree char *tidy = tidy_spaces (text);
  if (g_shell_parse_argv (tidy, NULL, &words, &shell_error))
    return words;
  if (g_error_matches (shell_error, G_SHELL_ERROR, G_SHELL_ERROR_EMPTY_STRING))
    return g_new0 (char *, 1);
  gg_set_error (error, GG_ERROR_INVALID, "Bad quoting in the pipeline: %s", shell_error->message);
  return NULL;
}

const char *
gg_word_get_value (const char *word, const char *key)
{
  gsize length = strlen (key);
  return g_ascii_strncasecmp (word, key, length) == 0 && word[length] == '=' ? word + length + 1
                                                                             : NULL;
}

const char *
gg_words_find (GStrv words, const char *key)
{
  const char *value = NULL;

  for (; value == NULL && *words != NULL; words++)
    value = gg_word_get_value (*words, key);
  return value;
}

void
gg_words_append (GString *text, const char *word)
{
  gsize key_length = strspn (word, G_CSET_a_2_z G_CSET_A_2_Z);
  const char *value = word[key_length] == '=' ? word + key_length + 1 : word;
  gboolean is_plain =
      value[0] != '\0' && !g_str_has_suffix (value, ",") &&
      value[strspn (value, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-_.,:/#")] == '\0' &&
      value[0] != ',';
  g_autofree char *quoted = is_plain ? g_strdup (value) : g_shell_quote (value);

  g_string_append_printf (text, "%s%.*s%s", text->len > 0 ? " " : "", (int) (value - word), word,
                          quoted);
}

gsize
gg_calibration_measure_path (const char *value)
{
  static const char *const sides[] = {"#left", "#right", "#1", "#2", NULL};
  const char *mark = strrchr (value, '#');

  return mark != NULL && gg_text_find (mark, sides) >= 0 ? (gsize) (mark - value) : strlen (value);
}

char *
gg_word_dup_path (const char *word)
{
  static const char *const file_keys[] = {"dark", "flat", "defects", "remap", "lut"};
  const char *value = gg_word_get_value (word, "calibration");

  if (value != NULL)
    return g_strndup (value, gg_calibration_measure_path (value));
  for (gsize i = 0; i < G_N_ELEMENTS (file_keys); i++)
    if ((value = gg_word_get_value (word, file_keys[i])) != NULL)
      return g_strdup (value);
  value = gg_word_get_value (word, "stage");
  const char *colon = value != NULL ? strrchr (value, ':') : NULL;
  g_autofree char *library = colon != NULL ? g_strndup (value, (gsize) (colon - value)) : NULL;
  /* Without a folder, the system looks the library up. */
  return library != NULL && gg_path_has_folder (library) ? g_steal_pointer (&library) : NULL;
}

char *
gg_pipeline_move_paths (const char *text, GgPathFunc move, const char *folder, GError **error)
{
  g_auto (GStrv) words = gg_pipeline_split (text, error);
  g_autoptr (GString) moved = g_string_new (NULL);

  for (char **word = words; words != NULL && *word != NULL; word++) {
    g_autofree char *path = gg_word_dup_path (*word);
    g_autoptr (GString) changed = g_string_new (*word);

    if (path != NULL && path[0] != '\0') {
      g_autofree char *place = move (path, folder);
      gssize at = (gssize) strcspn (*word, "=") + 1;
      gboolean needs_slash = gg_word_get_value (*word, "stage") && !gg_path_has_folder (place);

      g_string_insert (g_string_erase (changed, at, (gssize) strlen (path)), at, place);
      g_string_insert (changed, at, needs_slash ? "./" : "");
    }
    gg_words_append (moved, changed->str);
  }
  return words != NULL ? g_strdup (moved->str) : NULL;
}

char *
gg_pipeline_filter (const char *text, const char *const *keys, gboolean keeps, GError **error)
{
  g_auto (GStrv) words = gg_pipeline_split (text, error);
  g_autoptr (GString) filtered = g_string_new (NULL);

  for (char **word = words; words != NULL && *word != NULL; word++) {
    g_autofree char *key = g_strndup (*word, strcspn (*word, "="));
    if ((gg_text_find (key, keys) >= 0) == keeps)
      gg_words_append (filtered, *word);
  }
  return words != NULL ? g_strdup (filtered->str) : NULL;
}
