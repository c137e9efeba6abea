#include "base/text.h"

#include <math.h>
#include <string.h>

gboolean
gg_text_to_double (const char *text, double *value)
{
  char *end = NULL;
  *value = g_ascii_strtod (text, &end);
  return end != text && *end == '\0' && isfinite (*value);
}

char *
gg_text_from_double (double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (g_ascii_strtod (g_ascii_formatd (text, sizeof text, "%.15g", value), NULL) != value)
    g_ascii_dtostr (text, sizeof text, value);
  return g_strdup (text);
}

gboolean
gg_text_to_integer (const char *text, gint64 *value)
{
  if (g_ascii_strncasecmp (text, "0x", 2) == 0)
    return g_ascii_string_to_signed (text + 2, 16, 0, G_MAXINT64, value, NULL);
  return g_ascii_string_to_signed (text, 10, G_MININT64, G_MAXINT64, value, NULL);
}

gboolean
gg_text_to_utc_ns (const char *text, gint64 *utc_ns)
{
  g_autoptr (GTimeZone) utc = g_time_zone_new_utc ();
  g_autoptr (GDateTime) epoch = g_date_time_new_from_unix_utc (0);
  g_autoptr (GDateTime) time = g_date_time_new_from_iso8601 (text, utc);

  if (time == NULL || g_date_time_compare (time, epoch) < 0 || g_date_time_get_year (time) > 2099)
    return FALSE;
  *utc_ns = 1000 * g_date_time_difference (time, epoch);
  return TRUE;
}

char *
gg_text_from_utc_ns (gint64 utc_ns, gboolean is_for_path)
{
  g_autoptr (GDateTime) epoch = g_date_time_new_from_unix_utc (0);
  g_autoptr (GDateTime) time = g_date_time_add (epoch, utc_ns / 1000);

  return is_for_path ? g_date_time_format (time, "%Y%m%dT%H%M%S.%fZ")
                     : g_date_time_format (time, "%Y-%m-%dT%H:%M:%S.%fZ");
}

gboolean
gg_text_to_bytes (const char *text, gpointer bytes, gsize size)
{
  const char *digits = g_ascii_strncasecmp (text, "0x", 2) == 0 ? text + 2 : text;
  gsize n_digits = strspn (digits, "0123456789abcdefABCDEF");

  if (digits[n_digits] != '\0' || n_digits % 2 != 0 || n_digits / 2 != size)
    return FALSE;
  for (gsize i = 0; i < size; i++)
    ((guint8 *) bytes)[i] = (guint8) (g_ascii_xdigit_value (digits[2 * i]) << 4 |
                                      g_ascii_xdigit_value (digits[2 * i + 1]));
  return TRUE;
}

char *
gg_text_from_bytes (gconstpointer bytes, gsize size)
{
  GString *text = g_string_new ("0x");

  for (gsize i = 0; i < size; i++)
    g_string_append_printf (text, "%02x", ((const guint8 *) bytes)[i]);
  return g_string_free (text, FALSE);
}

/* `count` bytes between separators, the highest first. */
static gboolean
read_octets (const char *text, const char *separators, guint count, guint base, gint64 *value)
{
  g_auto (GStrv) parts = g_strsplit_set (text, separators, (gint) count + 1);
  guint64 octet = 0, whole = 0;

  if (g_strv_length (parts) != count)
    return FALSE;
  for (char **part = parts; *part != NULL; part++) {
    if (!g_ascii_string_to_unsigned (*part, base, 0, 255, &octet, NULL))
      return FALSE;
    whole = whole << 8 | octet;
  }
  *value = (gint64) whole;
  return TRUE;
}

gboolean
gg_text_to_ipv4 (const char *text, guint32 *address)
{
  gint64 value = 0;
  gboolean ok = read_octets (text, ".", 4, 10, &value);

  *address = (guint32) value;
  return ok;
}

gboolean
gg_text_to_address (const char *text, gint64 *value)
{
  return read_octets (text, ".", 4, 10, value) || read_octets (text, ":-", 6, 16, value);
}

char *
gg_text_from_ipv4 (guint32 address)
{
  return g_strdup_printf ("%u.%u.%u.%u", address >> 24, address >> 16 & 255, address >> 8 & 255,
                          address & 255);
}

char *
gg_text_from_mac (guint64 address)
{
  GString *text = g_string_new (NULL);

  for (int shift = 40; shift >= 0; shift -= 8)
    g_string_append_printf (text, shift > 0 ? "%02x:" : "%02x", (guint) (address >> shift & 255));
  return g_string_free (text, FALSE);
}

gboolean
gg_text_to_boolean (const char *text, gboolean *value)
{
  static const char *const words[] = {"off", "on", "false", "true", "no", "yes", "0", "1", NULL};
  int place = gg_text_find (text, words);
  *value = place % 2 == 1;
  return place >= 0;
}

gboolean
gg_text_to_size (const char *text, guint *width, guint *height)
{
  g_auto (GStrv) sides = g_strsplit_set (text, "xX", 0);
  guint64 w = 0, h = 0;

  if (g_strv_length (sides) != 2 ||
      !g_ascii_string_to_unsigned (sides[0], 10, 1, G_MAXUINT, &w, NULL) ||
      !g_ascii_string_to_unsigned (sides[1], 10, 1, G_MAXUINT, &h, NULL))
    return FALSE;
  *width = (guint) w;
  *height = (guint) h;
  return TRUE;
}

gboolean
gg_text_is_name (const char *text)
{
  gsize length = strspn (text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-");
  return length > 0 && length <= 64 && text[length] == '\0';
}

int
gg_text_find (const char *word, const char *const *choices)
{
  for (int i = 0; choices[i] != NULL; i++)
    if (g_ascii_strcasecmp (word, choices[i]) == 0)
      return i;
  return -1;
}

/* Edit distance over the first characters. Replacing costs as much as dropping and adding, which
 * favours the choice that shares most letters with a shortened or transposed word. */
static guint
count_slips (const char *a, const char *b)
{
  enum {
    LONGEST = 64
  };
  guint n_a = (guint) strnlen (a, LONGEST), n_b = (guint) strnlen (b, LONGEST);
  guint row[LONGEST + 1] = {0};

  for (guint j = 0; j <= n_b; j++)
    row[j] = j;
  for (guint i = 1; i <= n_a; i++) {
    guint diagonal = row[0]++;
    for (guint j = 1; j <= n_b; j++) {
      guint above = row[j];
      gboolean same = g_ascii_tolower (a[i - 1]) == g_ascii_tolower (b[j - 1]);
      row[j] = same ? diagonal : MIN (above, row[j - 1]) + 1;
      diagonal = above;
    }
  }
  return row[n_b];
}

const char *
gg_text_nearest (const char *word, const char *const *choices)
{
  const char *nearest = "";
  guint fewest = G_MAXUINT;

  for (; *choices != NULL; choices++) {
    guint slips = count_slips (word, *choices);
    if (slips < fewest) {
      fewest = slips;
      nearest = *choices;
    }
  }
  return nearest;
}

char *
gg_text_make_printable (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GString *printable = g_string_new (NULL);

  for (const char *at = valid; *at != '\0'; at = g_utf8_next_char (at)) {
    gunichar c = g_utf8_get_char (at);
    g_string_append_unichar (printable, g_unichar_isprint (c) ? c : '?');
  }
  return g_string_free (printable, FALSE);
}

const char *
gg_text_skip_mark (const char *text)
{
  return g_str_has_prefix (text, "\xEF\xBB\xBF") ? text + 3 : text;
}
