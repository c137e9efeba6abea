#include "diagnose/findings.h"

#include "base/text.h"

typedef struct {
  GgFindingLevel level;
  const char *topic;
  char *text, *remedy;
} Finding;

struct GgFindings {
  GArray *list;
};

#define FORMAT_ARGUMENTS(text, format)                                                             \
  va_list arguments;                                                                               \
  va_start (arguments, format);                                                                    \
  g_autofree char *(text) = g_strdup_vprintf (format, arguments);                                  \
  va_end (arguments)

static void
clear_finding (gpointer data)
{
  g_free (((Finding *) data)->text);
  g_free (((Finding *) data)->remedy);
}

GgFindings *
gg_findings_new (void)
{
  GgFindings *findings = g_new (GgFindings, 1);

  findings->list = g_array_new (FALSE, FALSE, sizeof (Finding));
  g_array_set_clear_func (findings->list, clear_finding);
  return findings;
}

void
gg_findings_free (GgFindings *findings)
{
  g_return_if_fail (findings != NULL);
  g_array_unref (findings->list);
  g_free (findings);
}

void
gg_findings_add (GgFindings *findings, GgFindingLevel level, const char *topic, const char *format,
                 ...)
{
  FORMAT_ARGUMENTS (text, format);
  Finding finding = {level, topic, gg_text_make_printable (text), NULL};
  g_array_append_val (findings->list, finding);
}

void
gg_findings_prescribe (GgFindings *findings, const char *format, ...)
{
  FORMAT_ARGUMENTS (text, format);
  Finding *latest = &g_array_index (findings->list, Finding, findings->list->len - 1);

  if (latest->level != GG_FINDING_OK)
    latest->remedy = gg_text_make_printable (text);
}

char *
gg_read_kernel_text (const char *format, ...)
{
  FORMAT_ARGUMENTS (path, format);
  char *text = NULL;
  return g_file_get_contents (path, &text, NULL, NULL) ? g_strdelimit (text, "\n", '\0') : NULL;
}

double
gg_read_kernel_number (const char *format, ...)
{
  FORMAT_ARGUMENTS (path, format);
  g_autofree char *text = gg_read_kernel_text ("%s", path);
  return text != NULL && g_ascii_isdigit (text[0]) ? g_ascii_strtod (text, NULL) : -1;
}

guint
gg_findings_get_count (GgFindings *findings)
{
  g_return_val_if_fail (findings != NULL, 0);
  return findings->list->len;
}

GgFindingLevel
gg_findings_get_level (GgFindings *findings, guint index)
{
  g_return_val_if_fail (index < gg_findings_get_count (findings), GG_FINDING_OK);
  return g_array_index (findings->list, Finding, index).level;
}

const char *
gg_findings_get_topic (GgFindings *findings, guint index)
{
  g_return_val_if_fail (index < gg_findings_get_count (findings), NULL);
  return g_array_index (findings->list, Finding, index).topic;
}

const char *
gg_findings_get_text (GgFindings *findings, guint index)
{
  g_return_val_if_fail (index < gg_findings_get_count (findings), NULL);
  return g_array_index (findings->list, Finding, index).text;
}

const char *
gg_findings_get_remedy (GgFindings *findings, guint index)
{
  g_return_val_if_fail (index < gg_findings_get_count (findings), NULL);
  return g_array_index (findings->list, Finding, index).remedy;
}
