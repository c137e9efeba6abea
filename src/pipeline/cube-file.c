#include "pipeline/cube-file.h"

#include "base/error.h"
#include "base/text-file.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

#define MAX_FILE_MIB 160
#define MAX_WORDS 4
#define MAX_BOUND 1e9
#define MIN_RANGE 1e-9

typedef struct {
  GgCube *cube;
  gsize n_entries;
  guint line, domain_line;
  char *words[MAX_WORDS + 1];
  guint n_words; /* up to one more than any line that matters has */
} Reader;

/* Cuts up the line at `text`, and returns the next. */
static char *
split_line (Reader *reader, char *text)
{
  char *end = text + strcspn (text, "\r\n");
  char *next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');

  *end = '\0';
  text[strcspn (text, "#\x1a")] = '\0';
  /* A no-break space. */
  for (char *at = text; (at = strstr (at, "\xc2\xa0")) != NULL;)
    at[0] = at[1] = ' ';
  reader->line++;
  reader->n_words = 0;
  while (*(text += strspn (text, " \t\f\v")) != '\0' && reader->n_words <= MAX_WORDS) {
    reader->words[reader->n_words++] = text;
    text += strcspn (text, " \t\f\v");
    if (*text != '\0')
      *text++ = '\0';
  }
  return next;
}

/* For a message. (transfer full) */
static char *
quote (const char *word)
{
  g_autofree char *start = g_strndup (word, 40);
  return gg_text_make_printable (start);
}

/* The line's words from `first` on. */
static gboolean
read_numbers (const Reader *reader, guint first, guint count, double *numbers, GError **error)
{
  for (guint i = first; i < MIN (reader->n_words, first + count); i++)
    if (!gg_text_to_double (reader->words[i], &numbers[i - first])) {
      g_autofree char *word = quote (reader->words[i]);
      return gg_fail (error, GG_ERROR_INVALID,
                      "\"%s\" is no number; numbers are finite, have a decimal point, and stand "
                      "between spaces",
                      word);
    }
  return reader->n_words == first + count ||
         gg_fail (error, GG_ERROR_INVALID, "%s needs %u %s, and has %s",
                  first > 0 ? reader->words[0] : "an entry", count,
                  count > 1 ? "numbers" : "number",
                  reader->n_words < first + count ? "fewer" : "more");
}

static gboolean
read_size (Reader *reader, gboolean is_3d, GError **error)
{
  GgCube *cube = reader->cube;
  int limit = is_3d ? GG_MAX_CUBE_3D : GG_MAX_CUBE_1D;
  double size = 0;

  if (!read_numbers (reader, 1, 1, &size, error))
    return FALSE;
  if (cube->size > 0 && cube->is_3d != is_3d)
    return gg_fail (error, GG_ERROR_UNSUPPORTED,
                    "the file has both a 1D and a 3D table; export it without the shaper");
  if (cube->size > 0)
    return size == cube->size ||
           gg_fail (error, GG_ERROR_INVALID, "the size was given as %u before", cube->size);
  if (size < 2 || size > limit || size != floor (size))
    return gg_fail (error, size > limit ? GG_ERROR_LIMIT : GG_ERROR_INVALID,
                    "%s must be a whole number from 2 to %d", reader->words[0], limit);

  cube->size = (guint) size;
  cube->is_3d = is_3d;
  cube->entries = g_try_malloc0_n (gg_cube_count_entries (cube), sizeof *cube->entries);
  return cube->entries != NULL || gg_fail (error, GG_ERROR_NO_MEMORY, "no memory for the table");
}

static gboolean
read_range (Reader *reader, GError **error)
{
  double range[2] = {0};

  if (!read_numbers (reader, 1, 2, range, error))
    return FALSE;
  for (int c = 0; c < 3; c++) {
    reader->cube->low[c] = range[0];
    reader->cube->high[c] = range[1];
  }
  return TRUE;
}

static gboolean
read_entry (Reader *reader, GError **error)
{
  GgCube *cube = reader->cube;
  double colour[3] = {0};

  if (cube->size == 0)
    return gg_fail (error, GG_ERROR_INVALID,
                    "expected LUT_1D_SIZE or LUT_3D_SIZE before the entries");
  if (!read_numbers (reader, 0, 3, colour, error))
    return FALSE;
  if (reader->n_entries == gg_cube_count_entries (cube))
    return gg_fail (error, GG_ERROR_INVALID, "a table of size %u ends after %zu entries",
                    cube->size, reader->n_entries);
  for (int c = 0; c < 3; c++)
    cube->entries[reader->n_entries][c] = (float) CLAMP (colour[c], 0, 1);
  reader->n_entries++;
  return TRUE;
}

static gboolean
read_line (Reader *reader, GError **error)
{
  enum {
    TITLE,
    SIZE_1D,
    SIZE_3D,
    DOMAIN_MIN,
    DOMAIN_MAX,
    RANGE_1D,
    RANGE_3D,
    IN_VIDEO_RANGE,
    OUT_VIDEO_RANGE
  };
  static const char *const keywords[] = {"TITLE",
                                         "LUT_1D_SIZE",
                                         "LUT_3D_SIZE",
                                         "DOMAIN_MIN",
                                         "DOMAIN_MAX",
                                         "LUT_1D_INPUT_RANGE",
                                         "LUT_3D_INPUT_RANGE",
                                         "LUT_IN_VIDEO_RANGE",
                                         "LUT_OUT_VIDEO_RANGE",
                                         NULL};
  const char *first = reader->words[0];
  int keyword = g_ascii_isalpha (first[0]) ? gg_text_find (first, keywords) : -1;

  if (keyword < 0 && g_ascii_isalpha (first[0]) && strlen (first) > strlen ("nan")) {
    g_autofree char *word = quote (first);
    return gg_fail (error, GG_ERROR_INVALID,
                    "\"%s\" is no keyword; did you mean %s? A comment begins with #", word,
                    gg_text_nearest (word, keywords));
  }
  if (keyword >= DOMAIN_MIN)
    reader->domain_line = reader->line;
  switch (keyword) {
  case TITLE:
    return TRUE;
  case SIZE_1D:
  case SIZE_3D:
    return read_size (reader, keyword == SIZE_3D, error);
  case DOMAIN_MIN:
    return read_numbers (reader, 1, 3, reader->cube->low, error);
  case DOMAIN_MAX:
    return read_numbers (reader, 1, 3, reader->cube->high, error);
  case RANGE_1D:
  case RANGE_3D:
    return read_range (reader, error);
  case IN_VIDEO_RANGE:
  case OUT_VIDEO_RANGE:
    return gg_fail (error, GG_ERROR_UNSUPPORTED,
                    "the table is for video levels; export it for the full range");
  default:
    return read_entry (reader, error);
  }
}

static gboolean
check_whole (Reader *reader, GError **error)
{
  const GgCube *cube = reader->cube;

  if (cube->size == 0)
    return gg_fail (error, GG_ERROR_INVALID, "the file ends without LUT_1D_SIZE or LUT_3D_SIZE");
  if (reader->n_entries < gg_cube_count_entries (cube))
    return gg_fail (error, GG_ERROR_INVALID, "the file ends after %zu of its %zu entries",
                    reader->n_entries, gg_cube_count_entries (cube));
  for (int c = 0; c < 3; c++)
    if (cube->high[c] - cube->low[c] < MIN_RANGE || cube->low[c] < -MAX_BOUND ||
        cube->high[c] > MAX_BOUND) {
      reader->line = reader->domain_line;
      return gg_fail (error, GG_ERROR_INVALID,
                      "the domain's minimum must be below its maximum, and both within 1e9");
    }
  return TRUE;
}

static gboolean
read_text (Reader *reader, char *text, GError **error)
{
  do {
    text = split_line (reader, text);
    if (reader->n_words > 0 && !read_line (reader, error))
      return FALSE;
  } while (*text != '\0');
  return check_whole (reader, error);
}

gboolean
gg_cube_file_read (const char *path, GgCube *cube, GError **error)
{
  g_autofree char *text = gg_text_file_read_up_to (path, "a .cube file", MAX_FILE_MIB, error);
  Reader reader = {.cube = cube};

  *cube = (GgCube){.high = {1, 1, 1}};
  if (text == NULL)
    return FALSE;
  if (read_text (&reader, text, error))
    return TRUE;
  gg_prefix_error (error, "Cannot use %s, line %u: ", path, reader.line);
  g_clear_pointer (&cube->entries, g_free);
  return FALSE;
}
