#include "camera/node.h"

#include "base/text.h"
#include "camera/errors.h"

#include <gpugrab/format.h>
#include <math.h>
#include <string.h>

#define MAX_BYTES (4u << 20)

typedef struct {
  gint64 integer; /* also a boolean */
  double real;
  char *text; /* a string, an entry's name, or the bytes */
  gsize n_bytes;
} Value;

static void
clear_value (Value *value)
{
  g_free (value->text);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Value, clear_value)

gboolean
gg_node_get_type (ArvGcNode *node, GgFeatureKind *type)
{
  /* An enumeration is an integer and a string too, and a number may be a register. */
  *type = ARV_IS_GC_ENUMERATION (node) ? GG_FEATURE_ENUMERATION
          : ARV_IS_GC_COMMAND (node)   ? GG_FEATURE_COMMAND
          : ARV_IS_GC_BOOLEAN (node)   ? GG_FEATURE_BOOLEAN
          : ARV_IS_GC_INTEGER (node)   ? GG_FEATURE_INTEGER
          : ARV_IS_GC_FLOAT (node)     ? GG_FEATURE_FLOAT
          : ARV_IS_GC_STRING (node)    ? GG_FEATURE_STRING
                                       : GG_FEATURE_BYTES;
  return *type != GG_FEATURE_BYTES || ARV_IS_GC_REGISTER (node);
}

gboolean
gg_node_is_available (ArvGcNode *node)
{
  return arv_gc_feature_node_is_implemented (ARV_GC_FEATURE_NODE (node), NULL) &&
         arv_gc_feature_node_is_available (ARV_GC_FEATURE_NODE (node), NULL);
}

gboolean
gg_node_allows_writing (ArvGcNode *node)
{
  return arv_gc_feature_node_get_actual_access_mode (ARV_GC_FEATURE_NODE (node)) !=
         ARV_GC_ACCESS_MODE_RO;
}

gboolean
gg_node_is_locked (ArvGcNode *node)
{
  return arv_gc_feature_node_is_locked (ARV_GC_FEATURE_NODE (node), NULL);
}

GStrv
gg_node_list_choices (ArvGcNode *node)
{
  guint count = 0;
  g_autofree const char **names =
      arv_gc_enumeration_dup_available_string_values (ARV_GC_ENUMERATION (node), &count, NULL);
  GStrv choices = g_new0 (char *, count + 1);

  for (guint i = 0; i < count; i++)
    choices[i] = gg_text_make_printable (names[i]);
  return choices;
}

static char *
read_bytes (ArvGcRegister *node, GError **cause)
{
  gsize length = MIN (arv_gc_register_get_length (node, NULL), MAX_BYTES);
  g_autofree guint8 *bytes = g_malloc0 (length + 1);

  arv_gc_register_get (node, bytes, length, cause);
  return gg_text_from_bytes (bytes, length);
}

char *
gg_node_read (ArvGcNode *node, GError **error)
{
  g_autofree char *text = NULL;
  const char *borrowed = NULL;
  GError *cause = NULL;
  GgFeatureKind type;

  gg_node_get_type (node, &type);
  if (type == GG_FEATURE_COMMAND || !gg_node_is_available (node)) {
    gg_set_error (error, GG_ERROR_INVALID, "%s has no value: it is %s", gg_node_get_name (node),
                  type == GG_FEATURE_COMMAND ? "a command"
                                             : "not available with the present settings");
    return NULL;
  }

  if (type == GG_FEATURE_INTEGER)
    text = g_strdup_printf ("%" G_GINT64_FORMAT,
                            arv_gc_integer_get_value (ARV_GC_INTEGER (node), &cause));
  else if (type == GG_FEATURE_FLOAT)
    text = gg_text_from_double (arv_gc_float_get_value (ARV_GC_FLOAT (node), &cause));
  else if (type == GG_FEATURE_BYTES)
    text = read_bytes (ARV_GC_REGISTER (node), &cause);
  else if (type == GG_FEATURE_BOOLEAN)
    borrowed = arv_gc_boolean_get_value (ARV_GC_BOOLEAN (node), &cause) ? "true" : "false";
  else
    borrowed = arv_gc_string_get_value (ARV_GC_STRING (node), &cause);

  if (!gg_arv_ok (cause, gg_node_get_name (node), error))
    return NULL;
  return text != NULL ? g_steal_pointer (&text) : gg_text_make_printable (borrowed ? borrowed : "");
}

static gboolean
parse_integer (ArvGcNode *node, const char *text, Value *value, GError **error)
{
  ArvGcInteger *integer = ARV_GC_INTEGER (node);
  GError *cause = NULL;

  if (!gg_text_to_integer (text, &value->integer)) {
    if (!gg_text_to_double (text, &value->real) || value->real != floor (value->real) ||
        fabs (value->real) > 9e15)
      return gg_fail (error, GG_ERROR_INVALID, "%s takes a whole number, not \"%s\"",
                      gg_node_get_name (node), text);
    value->integer = (gint64) value->real;
  }

  gint64 minimum = arv_gc_integer_get_min (integer, &cause);
  gint64 maximum = cause == NULL ? arv_gc_integer_get_max (integer, &cause) : 0;
  gint64 step = cause == NULL ? arv_gc_integer_get_inc (integer, &cause) : 1;
  if (!gg_arv_ok (cause, gg_node_get_name (node), error))
    return FALSE;
  if (value->integer >= minimum && value->integer <= maximum &&
      (step <= 1 || ((guint64) value->integer - (guint64) minimum) % (guint64) step == 0))
    return TRUE;

  g_autofree char *steps = g_strdup_printf (" in steps of %" G_GINT64_FORMAT, step);
  return gg_fail (error, GG_ERROR_INVALID,
                  "%s cannot be %s: its range is %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT "%s",
                  gg_node_get_name (node), text, minimum, maximum, step > 1 ? steps : "");
}

static gboolean
parse_float (ArvGcNode *node, const char *text, Value *value, GError **error)
{
  GError *cause = NULL;

  if (!gg_text_to_double (text, &value->real))
    return gg_fail (error, GG_ERROR_INVALID, "%s takes a number with a decimal point, not \"%s\"",
                    gg_node_get_name (node), text);

  double minimum = arv_gc_float_get_min (ARV_GC_FLOAT (node), &cause);
  double maximum = cause == NULL ? arv_gc_float_get_max (ARV_GC_FLOAT (node), &cause) : 0;
  if (!gg_arv_ok (cause, gg_node_get_name (node), error))
    return FALSE;
  /* Vendors' files round a limit to six digits, which can put it just outside. */
  double nearest = CLAMP (value->real, minimum, maximum);
  if (fabs (value->real - nearest) <= 5e-6 * fabs (nearest)) {
    value->real = nearest;
    return TRUE;
  }

  g_autofree char *low = gg_text_from_double (minimum), *high = gg_text_from_double (maximum);
  return gg_fail (error, GG_ERROR_INVALID, "%s cannot be %s: its range is %s to %s",
                  gg_node_get_name (node), text, low, high);
}

static gboolean
parse_entry (ArvGcNode *node, const char *text, gboolean is_selection, Value *value, GError **error)
{
  g_auto (GStrv) choices = gg_node_list_choices (node);
  int place = gg_text_find (text, (const char *const *) choices);
  gboolean is_on = FALSE;

  /* A pixel format has had up to two names. */
  for (int i = 0;
       place < 0 && choices[i] != NULL && g_str_equal (gg_node_get_name (node), "PixelFormat"); i++)
    if (gg_format_parse (text, NULL) != 0 &&
        gg_format_parse (text, NULL) == gg_format_parse (choices[i], NULL))
      place = i;
  /* TriggerMode=true means On. */
  if (place < 0 && g_strv_length (choices) == 2 && gg_text_to_boolean (text, &is_on))
    place = gg_text_find (is_on ? "On" : "Off", (const char *const *) choices);
  if (place >= 0) {
    value->text = g_strdup (choices[place]);
    return TRUE;
  }

  g_autofree char *list = g_strjoinv (", ", choices);
  return gg_fail (error, is_selection ? GG_ERROR_NOT_FOUND : GG_ERROR_INVALID,
                  "%s cannot be %s; did you mean %s? The choices are %s", gg_node_get_name (node),
                  text, gg_text_nearest (text, (const char *const *) choices), list);
}

static gboolean
parse_bytes (ArvGcNode *node, const char *text, Value *value, GError **error)
{
  value->n_bytes = arv_gc_register_get_length (ARV_GC_REGISTER (node), NULL);
  /* Sized by the text, as a camera may claim any length. */
  value->text = g_malloc (strlen (text) / 2 + 1);
  return gg_text_to_bytes (text, value->text, value->n_bytes) ||
         gg_fail (error, GG_ERROR_INVALID, "%s takes %zu bytes as hexadecimal digits",
                  gg_node_get_name (node), value->n_bytes);
}

static gboolean
parse (ArvGcNode *node, const char *text, gboolean is_selection, Value *value, GError **error)
{
  const char *name = gg_node_get_name (node);
  gboolean boolean = FALSE;
  GgFeatureKind type;

  gg_node_get_type (node, &type);
  if ((text == NULL) != (type == GG_FEATURE_COMMAND))
    return gg_fail (error, GG_ERROR_INVALID, "%s is %s", name,
                    text == NULL ? "not a command, and needs a value"
                                 : "a command, and takes no value");
  if (text == NULL)
    return TRUE;

  switch (type) {
  case GG_FEATURE_INTEGER:
    return parse_integer (node, text, value, error);
  case GG_FEATURE_FLOAT:
    return parse_float (node, text, value, error);
  case GG_FEATURE_ENUMERATION:
    return parse_entry (node, text, is_selection, value, error);
  case GG_FEATURE_BYTES:
    return parse_bytes (node, text, value, error);
  case GG_FEATURE_BOOLEAN:
    if (!gg_text_to_boolean (text, &boolean))
      return gg_fail (error, GG_ERROR_INVALID, "%s takes true or false, not \"%s\"", name, text);
    value->integer = boolean;
    return TRUE;
  default:
    value->text = g_strdup (text);
    value->integer = arv_gc_string_get_max_length (ARV_GC_STRING (node), NULL);
    return (gint64) strlen (text) <= value->integer ||
           gg_fail (error, GG_ERROR_INVALID, "%s takes at most %" G_GINT64_FORMAT " bytes", name,
                    value->integer);
  }
}

gboolean
gg_node_check (ArvGcNode *node, const char *text, gboolean is_selection, GError **error)
{
  g_auto (Value) value = {0};
  return parse (node, text, is_selection, &value, error);
}

static gboolean
has_value (ArvGcNode *node, const char *text)
{
  g_autofree char *present = text != NULL ? gg_node_read (node, NULL) : NULL;
  double a = 0, b = 0;
  gboolean yes = FALSE;

  if (present == NULL)
    return FALSE;
  if (ARV_IS_GC_BOOLEAN (node))
    return gg_text_to_boolean (text, &yes) && yes == g_str_equal (present, "true");
  return g_ascii_strcasecmp (present, text) == 0 ||
         (gg_text_to_double (present, &a) && gg_text_to_double (text, &b) && a == b);
}

gboolean
gg_node_write (ArvGcNode *node, const char *text, GError **error)
{
  gboolean is_available = gg_node_is_available (node);
  gboolean is_writable = is_available && gg_node_allows_writing (node);
  const char *obstacle = !is_available              ? "not available with the present settings"
                         : !is_writable             ? "read-only"
                         : gg_node_is_locked (node) ? "locked by the present settings"
                                                    : NULL;
  g_auto (Value) value = {0};
  GError *cause = NULL;
  GgFeatureKind type;

  if (obstacle != NULL && has_value (node, text))
    return TRUE;
  /* A lock may pass, so a bad value is the first thing to say. */
  if (is_writable && !parse (node, text, FALSE, &value, error))
    return FALSE;
  if (obstacle != NULL)
    return gg_fail (error, GG_ERROR_INVALID, "%s is %s", gg_node_get_name (node), obstacle);

  gg_node_get_type (node, &type);
  if (type == GG_FEATURE_INTEGER)
    arv_gc_integer_set_value (ARV_GC_INTEGER (node), value.integer, &cause);
  else if (type == GG_FEATURE_FLOAT)
    arv_gc_float_set_value (ARV_GC_FLOAT (node), value.real, &cause);
  else if (type == GG_FEATURE_BOOLEAN)
    arv_gc_boolean_set_value (ARV_GC_BOOLEAN (node), value.integer != 0, &cause);
  else if (type == GG_FEATURE_COMMAND)
    arv_gc_command_execute (ARV_GC_COMMAND (node), &cause);
  else if (type == GG_FEATURE_BYTES)
    arv_gc_register_set (ARV_GC_REGISTER (node), value.text, value.n_bytes, &cause);
  else
    arv_gc_string_set_value (ARV_GC_STRING (node), value.text, &cause);
  return gg_arv_ok (cause, gg_node_get_name (node), error);
}
