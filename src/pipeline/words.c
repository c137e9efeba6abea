#include "pipeline/words.h"

#include "base/error.h"

#include <gpugrab/pipeline.h>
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

    if (*text == '\\' && quote != '\'' && text[1] != '\0')
      g_string_append_c (tidy, *text++);
    else if (*text == '#' && quote == 0)
      g_string_append_c (tidy, '\\'); /* the text has no comments */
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

static gboolean
has_key (GStrv words, const char *word)
{
  gsize length = strcspn (word, "=") + 1;

  for (; *words != NULL; words++)
    if (g_ascii_strncasecmp (*words, word, length) == 0)
      return TRUE;
  return FALSE;
}

char *
gg_pipeline_join (const char *earlier, const char *later, GError **error)
{
  g_return_val_if_fail (earlier != NULL && later != NULL, NULL);
  g_auto (GStrv) firsts = gg_pipeline_split (earlier, error);
  g_auto (GStrv) seconds = firsts != NULL ? gg_pipeline_split (later, error) : NULL;

  if (seconds == NULL)
    return NULL;
  GString *text = g_string_new ("");
  for (char **word = firsts; *word != NULL; word++) {
    g_autofree char *quoted = g_shell_quote (*word);
    if (g_ascii_strncasecmp (*word, "stage=", strlen ("stage=")) == 0 || !has_key (seconds, *word))
      g_string_append_printf (text, "%s ", quoted);
  }
  return g_string_free (g_string_append (text, later), FALSE);
}
