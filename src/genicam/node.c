#include "genicam/node.h"

#include "base/text.h"
#include "genicam/errors.h"
#include "genicam/reading.h"

#include <gpugrab/format.h>
#include <math.h>
#include <string.h>

#define MAX_BYTES (4u << 20)

typedef struct {
  gint64 integer; /* also a boolean, and an entry's value */
  double real;
  char *text; /* a string, or the bytes */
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

GStrv
gg_node_list_choices (ArvGcNode *node)
{
  GG_READ_ONCE (node);
  guint count = 0;
  g_autofree const char **names =
      arv_gc_enumeration_dup_available_string_values (ARV_GC_ENUMERATION (node), &count, NULL);
  GStrv choices = g_new0 (char *, count + 1);

  for (guint i = 0, n_named = 0; i < count; i++)
    if (names[i] != NULL)
      choices[n_named++] = gg_text_make_printable (names[i]);
  return choices;
}

ArvGcNode *
gg_node_find_entry (ArvGcNode *node, const char *name)
{
  if (!ARV_IS_GC_ENUMERATION (node))
    return NULL;
  for (const GSList *entry = arv_gc_enumeration_get_entries (ARV_GC_ENUMERATION (node));
       entry != NULL; entry = entry->next)
    if (g_ascii_strcasecmp (gg_node_get_name (entry->data), name) == 0 &&
        gg_node_is_available (entry->data))
      return entry->data;
  return NULL;
}

/* Aravis logs a critical on reading a register of no bytes, and aborts on one of too many. */
static gboolean
measure_register (ArvGcNode *node, gsize *length, GError **error)
{
  ArvGcNode *place = gg_node_find_register (node);
  GError *cause = NULL;

  *length = place != NULL ? arv_gc_register_get_length (ARV_GC_REGISTER (place), &cause) : 1;
  return gg_arv_ok (cause, gg_node_get_name (node), error) &&
         (*length <= MAX_BYTES ||
          gg_fail (error, GG_ERROR_INVALID, "%s claims %zu bytes, above the limit of 4 MiB",
                   gg_node_get_name (node), *length));
}

static char *
read_bytes (ArvGcRegister *node, gsize length, GError **cause)
{
  g_autofree guint8 *bytes = g_malloc0 (length + 1);

  if (length > 0)
    arv_gc_register_get (node, bytes, length, cause);
  return gg_text_from_bytes (bytes, length);
}

static gboolean
is_shown_as (ArvGcNode *node, const char *representation)
{
  while (node != NULL && gg_node_get_text (node, "Representation") == NULL)
    node = gg_node_follow (node, "pValue");
  return node != NULL && g_str_equal (gg_node_get_text (node, "Representation"), representation);
}

static char *
read_integer (ArvGcNode *node, GError **cause)
{
  gint64 value = arv_gc_integer_get_value (ARV_GC_INTEGER (node), cause);

  if (value >> 32 == 0 && is_shown_as (node, "IPV4Address"))
    return gg_text_from_ipv4 ((guint32) value);
  if (value >> 48 == 0 && is_shown_as (node, "MACAddress"))
    return gg_text_from_mac ((guint64) value);
  return g_strdup_printf ("%" G_GINT64_FORMAT, value);
}

/* Of entries that share a value, the one that this model has. */
static char *
name_value (ArvGcEnumeration *node, gint64 value)
{
  ArvGcNode *found = NULL;

  for (const GSList *entry = arv_gc_enumeration_get_entries (node); entry != NULL;
       entry = entry->next)
    if (arv_gc_enum_entry_get_value (entry->data, NULL) == value &&
        (found == NULL || !gg_node_is_available (found)))
      found = entry->data;
  return found != NULL ? gg_text_make_printable (gg_node_get_name (found)) : NULL;
}

char *
gg_node_get_entry_name (ArvGcNode *node)
{
  return name_value (ARV_GC_ENUMERATION (node),
                     arv_gc_enumeration_get_int_value (ARV_GC_ENUMERATION (node), NULL));
}

/* A value that no entry has reads as a number. */
static char *
read_entry (ArvGcEnumeration *node, GError **cause)
{
  gint64 value = arv_gc_enumeration_get_int_value (node, cause);
  char *name = *cause == NULL ? name_value (node, value) : NULL;

  return name != NULL ? name : g_strdup_printf ("%" G_GINT64_FORMAT, value);
}

static gboolean
check_readable (ArvGcNode *node, GError **error)
{
  GgAccess access;

  if (!gg_node_get_access (node, &access, error))
    return FALSE;
  return (access.is_available && access.allows_reading) ||
         gg_fail (error, GG_ERROR_INVALID, "%s has no value: it is %s", gg_node_get_name (node),
                  ARV_IS_GC_COMMAND (node) ? "a command"
                  : access.is_available    ? "write-only"
                                           : "not available with the present settings");
}

char *
gg_node_read (ArvGcNode *node, GError **error)
{
  GG_READ_ONCE (node);
  g_autofree char *text = NULL;
  const char *borrowed = NULL;
  GError *cause = NULL;
  gsize length = 0;
  GgFeatureKind type;

  gg_node_get_type (node, &type);
  if (!check_readable (node, error) || ((type == GG_FEATURE_STRING || type == GG_FEATURE_BYTES) &&
                                        !measure_register (node, &length, error)))
    return NULL;

  if (type == GG_FEATURE_INTEGER)
    text = read_integer (node, &cause);
  else if (type == GG_FEATURE_FLOAT)
    text = gg_text_from_double (arv_gc_float_get_value (ARV_GC_FLOAT (node), &cause));
  else if (type == GG_FEATURE_ENUMERATION)
    text = read_entry (ARV_GC_ENUMERATION (node), &cause);
  else if (type == GG_FEATURE_BYTES)
    text = read_bytes (ARV_GC_REGISTER (node), length, &cause);
  else if (type == GG_FEATURE_BOOLEAN)
    borrowed = arv_gc_boolean_get_value (ARV_GC_BOOLEAN (node), &cause) ? "true" : "false";
  else if (length > 0)
    borrowed = arv_gc_string_get_value (ARV_GC_STRING (node), &cause);

  if (!gg_arv_ok (cause, gg_node_get_name (node), error))
    return NULL;
  return text != NULL ? g_steal_pointer (&text) : gg_text_make_printable (borrowed ? borrowed : "");
}

double
gg_node_get_number (ArvGcNode *node, double fallback)
{
  g_autoptr (GError) cause = NULL;
  double value = fallback;

  if (ARV_IS_GC_INTEGER (node))
    value = (double) arv_gc_integer_get_value (ARV_GC_INTEGER (node), &cause);
  else if (ARV_IS_GC_FLOAT (node))
    value = arv_gc_float_get_value (ARV_GC_FLOAT (node), &cause);
  else if (ARV_IS_GC_BOOLEAN (node))
    value = arv_gc_boolean_get_value (ARV_GC_BOOLEAN (node), &cause);
  return cause == NULL ? value : fallback;
}

static gboolean
parse_whole_number (ArvGcNode *node, const char *text, gint64 *value, GError **error)
{
  gboolean is_ipv4 = is_shown_as (node, "IPV4Address"), is_mac = is_shown_as (node, "MACAddress");
  double real = 0;

  if (gg_text_to_integer (text, value) || ((is_ipv4 || is_mac) && gg_text_to_address (text, value)))
    return TRUE;
  if (is_ipv4 || is_mac || !gg_text_to_double (text, &real) || real != floor (real) ||
      fabs (real) > 9e15)
    return gg_fail (error, GG_ERROR_INVALID, "%s takes %s, not \"%s\"", gg_node_get_name (node),
                    is_ipv4  ? "an address such as 192.168.1.20"
                    : is_mac ? "an address such as 00:30:53:0a:1b:2c"
                             : "a whole number",
                    text);
  *value = (gint64) real;
  return TRUE;
}

static gboolean
parse_integer (ArvGcNode *node, const char *text, Value *value, GError **error)
{
  GgIntegerRange range;

  if (!parse_whole_number (node, text, &value->integer, error) ||
      !gg_node_get_integer_range (node, &range, error))
    return FALSE;
  if (value->integer >= range.minimum && value->integer <= range.maximum &&
      ((guint64) value->integer - (guint64) range.minimum) % (guint64) range.increment == 0)
    return TRUE;

  g_autofree char *steps = g_strdup_printf (" in steps of %" G_GINT64_FORMAT, range.increment);
  return gg_fail (error, GG_ERROR_INVALID,
                  "%s cannot be %s: its range is %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT "%s",
                  gg_node_get_name (node), text, range.minimum, range.maximum,
                  range.increment > 1 ? steps : "");
}

static gboolean
parse_float (ArvGcNode *node, const char *text, Value *value, GError **error)
{
  GgRange range;

  if (!gg_text_to_double (text, &value->real))
    return gg_fail (error, GG_ERROR_INVALID, "%s takes a number with a decimal point, not \"%s\"",
                    gg_node_get_name (node), text);
  if (!gg_node_get_range (node, &range, error))
    return FALSE;
  /* Vendors' files round a limit to six digits, which can put it just outside. */
  double nearest = CLAMP (value->real, range.minimum, range.maximum);
  if (fabs (value->real - nearest) <= 5e-6 * fabs (nearest)) {
    value->real = nearest;
    return TRUE;
  }

  g_autofree char *low = gg_text_from_double (range.minimum),
                  *high = gg_text_from_double (range.maximum);
  return gg_fail (error, GG_ERROR_INVALID, "%s cannot be %s: its range is %s to %s",
                  gg_node_get_name (node), text, low, high);
}

static const char *
find_synonym (ArvGcNode *node, const char *text, GStrv choices)
{
  gboolean is_on = FALSE;

  /* A pixel format has had up to two names. */
  for (char **choice = choices;
       *choice != NULL && g_str_equal (gg_node_get_name (node), "PixelFormat"); choice++)
    if (gg_format_parse (text, NULL) != 0 &&
        gg_format_parse (text, NULL) == gg_format_parse (*choice, NULL))
      return *choice;
  if (!gg_text_to_boolean (text, &is_on))
    return text;
  /* TriggerMode=true means On, and PtpMode stands in for the boolean PtpEnable. */
  if (g_str_equal (gg_node_get_name (node), "PtpMode"))
    return is_on ? "Auto" : "Off";
  return g_strv_length (choices) != 2 ? text : is_on ? "On" : "Off";
}

static gboolean
parse_entry (ArvGcNode *node, const char *text, gboolean is_selection, Value *value, GError **error)
{
  ArvGcNode *entry = gg_node_find_entry (node, text);
  /* Listing them asks the camera about each. */
  g_auto (GStrv) choices = entry == NULL ? gg_node_list_choices (node) : NULL;

  if (entry == NULL)
    entry = gg_node_find_entry (node, find_synonym (node, text, choices));
  if (entry != NULL) {
    value->integer = arv_gc_enum_entry_get_value (ARV_GC_ENUM_ENTRY (entry), NULL);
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
  if (!measure_register (node, &value->n_bytes, error))
    return FALSE;
  value->text = g_malloc (value->n_bytes + 1);
  return gg_text_to_bytes (text, value->text, value->n_bytes) ||
         gg_fail (error, GG_ERROR_INVALID, "%s takes %zu bytes as hexadecimal digits",
                  gg_node_get_name (node), value->n_bytes);
}

static gboolean
parse (ArvGcNode *node, const char *text, gboolean is_selection, Value *value, GError **error)
{
  GG_READ_ONCE (node);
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
    if (!measure_register (node, &value->n_bytes, error))
      return FALSE;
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

gboolean
gg_node_has_value (ArvGcNode *node, const char *text)
{
  g_autofree char *present = node != NULL && text != NULL ? gg_node_read (node, NULL) : NULL;
  double a = 0, b = 0;
  gboolean yes = FALSE;

  if (present == NULL)
    return FALSE;
  if (ARV_IS_GC_BOOLEAN (node))
    return gg_text_to_boolean (text, &yes) && yes == g_str_equal (present, "true");
  if (g_ascii_strcasecmp (present, text) == 0)
    return TRUE;
  if (ARV_IS_GC_INTEGER (node) && !ARV_IS_GC_ENUMERATION (node))
    return gg_text_to_double (text, &b) && gg_node_get_number (node, NAN) == b;
  return gg_text_to_double (present, &a) && gg_text_to_double (text, &b) && a == b;
}

/* Aravis's own call would ask the camera about every entry again. */
static void
write_entry (ArvGcNode *node, gint64 value, GError **cause)
{
  ArvGcPropertyNode *linked = gg_node_find_property (node, "pValue");

  if (linked != NULL)
    arv_gc_property_node_set_int64 (linked, value, cause);
  else
    arv_gc_enumeration_set_int_value (ARV_GC_ENUMERATION (node), value, cause);
}

void
gg_node_set_number (ArvGcNode *node, double value)
{
  gint64 whole = fabs (value) < 9e18 ? (gint64) value : 0;

  if (ARV_IS_GC_ENUMERATION (node))
    write_entry (node, whole, NULL);
  else if (ARV_IS_GC_INTEGER (node))
    arv_gc_integer_set_value (ARV_GC_INTEGER (node), whole, NULL);
  else if (ARV_IS_GC_FLOAT (node))
    arv_gc_float_set_value (ARV_GC_FLOAT (node), value, NULL);
  else if (ARV_IS_GC_BOOLEAN (node))
    arv_gc_boolean_set_value (ARV_GC_BOOLEAN (node), value != 0, NULL);
}

gboolean
gg_node_write (ArvGcNode *node, const char *text, GError **error)
{
  g_auto (Value) value = {0};
  GError *cause = NULL;
  GgFeatureKind type;
  GgAccess access;

  if (!gg_node_get_access (node, &access, error))
    return FALSE;
  const char *obstacle = !access.is_available     ? "not available with the present settings"
                         : !access.allows_writing ? "read-only"
                         : access.is_locked       ? "locked by the present settings"
                                                  : NULL;
  if (obstacle != NULL && gg_node_has_value (node, text))
    return TRUE;
  /* A lock may pass, so a bad value is the first thing to say. */
  if (access.is_available && access.allows_writing && !parse (node, text, FALSE, &value, error))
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
  else if (type == GG_FEATURE_ENUMERATION)
    write_entry (node, value.integer, &cause);
  else if (type == GG_FEATURE_COMMAND)
    arv_gc_command_execute (ARV_GC_COMMAND (node), &cause);
  else if (type == GG_FEATURE_BYTES && value.n_bytes > 0)
    arv_gc_register_set (ARV_GC_REGISTER (node), value.text, value.n_bytes, &cause);
  else if (value.n_bytes > 0)
    arv_gc_string_set_value (ARV_GC_STRING (node), value.text, &cause);
  return gg_arv_ok (cause, gg_node_get_name (node), error);
}
