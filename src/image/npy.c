/* NumPy's .npy files: a Python dictionary as the header, then the array. */
#include "image/codecs.h"

#include "base/error.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
#define MAX_HEADER_BYTES 65535

/* The first four are in the order of GgSampleType; the others are read into one of those. */
static const char *const type_names[] = {"u1", "u2", "f2", "f4", "b1", "f8", "i1",
                                         "i2", "i4", "i8", "u4", "u8", NULL};
enum {
  TYPE_BOOLEAN = 4,
  TYPE_DOUBLE,
  TYPE_INT8,
  TYPE_INT16,
  TYPE_INT32,
  TYPE_INT64,
  TYPE_UINT32,
  TYPE_UINT64
};

static char *
read_header (FILE *file)
{
  guint8 start[8];
  guint32 length = 0;

  if (fread (start, sizeof start, 1, file) != 1 || memcmp (start, MAGIC, strlen (MAGIC)) != 0 ||
      fread (&length, start[6] == 1 ? 2 : 4, 1, file) != 1 || length > MAX_HEADER_BYTES)
    return NULL;
  g_autofree char *header = g_malloc0 (length + 1);
  return fread (header, length, 1, file) == 1 ? g_steal_pointer (&header) : NULL;
}

/* The groups of `pattern` in the header, after the whole match; NULL if there is none. */
static GStrv
match (const char *pattern, const char *header)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) found = NULL;
  return g_regex_match (regex, header, 0, &found) ? g_match_info_fetch_all (found) : NULL;
}

/* `bits` has the value at its low end. */
static void
set_sample (GgPicture *picture, gsize index, int type, guint64 bits)
{
  gsize size = gg_sample_type_get_bytes (picture->type);
  int unused = 64 - 8 * (type_names[type][1] - '0');
  double real = 0;

  memcpy (&real, &bits, sizeof real);
  if (type < TYPE_DOUBLE)
    memcpy ((guint8 *) picture->data + index * size, &bits, size);
  else
    ((float *) picture->data)[index] = type == TYPE_DOUBLE ? (float) real
                                       : type >= TYPE_UINT32
                                           ? (float) bits
                                           : (float) ((gint64) (bits << unused) >> unused);
}

/* For arrays that need converting, or whose first axis runs fastest. */
static gboolean
read_one_by_one (FILE *file, GgPicture *picture, int type, gboolean is_fortran,
                 gboolean is_big_endian, GError **error)
{
  gsize size = (gsize) (type_names[type][1] - '0'), count = gg_picture_count_samples (picture);
  gsize height = picture->height, width = picture->width;

  for (gsize i = 0; i < count; i++) {
    guint64 bits = 0;
    if (fread (&bits, size, 1, file) != 1)
      return gg_fail (error, GG_ERROR_INVALID, "The array ends after %zu of %zu values", i, count);
    gsize pixel = i % height * width + i / height % width;
    set_sample (picture, is_fortran ? pixel * picture->n_channels + i / (height * width) : i, type,
                is_big_endian ? GUINT64_FROM_BE (bits) >> (64 - 8 * size) : bits);
  }
  return TRUE;
}

GgPicture *
gg_npy_read (FILE *file, GError **error)
{
  g_autofree char *header = read_header (file);
  if (header == NULL) {
    gg_set_error (error, GG_ERROR_INVALID, "Not a file from numpy.save");
    return NULL;
  }

  g_auto (GStrv) descr = match ("'descr':\\s*'([<>|=])(\\w+)'", header);
  g_auto (GStrv) shape =
      match ("'shape':\\s*\\((\\d+),\\s*(\\d+)(?:,\\s*(\\d+))?,?\\s*\\)", header);
  g_auto (GStrv) fortran = match ("'fortran_order':\\s*True", header);
  int type = descr != NULL ? gg_text_find (descr[2], type_names) : -1;
  if (type < 0 || shape == NULL) {
    g_autofree char *shown = gg_text_make_printable (g_strstrip (header));
    gg_set_error (error, GG_ERROR_UNSUPPORTED,
                  "The array must be of booleans, integers or floats, of "
                  "shape (height, width) or (height, width, channels), but it is %.200s",
                  shown);
    return NULL;
  }

  g_autoptr (GgPicture) picture =
      gg_picture_new (g_ascii_strtoull (shape[2], NULL, 10), g_ascii_strtoull (shape[1], NULL, 10),
                      shape[3] != NULL ? g_ascii_strtoull (shape[3], NULL, 10) : 1,
                      type < TYPE_BOOLEAN    ? (GgSampleType) type
                      : type == TYPE_BOOLEAN ? GG_SAMPLE_U8
                                             : GG_SAMPLE_F32,
                      error);
  if (picture == NULL)
    return NULL;
  gboolean is_big_endian = descr[1][0] == '>';
  picture->has_counts = type > TYPE_DOUBLE;
  picture->full_scale = type == TYPE_INT16 ? G_MAXUINT16 : picture->full_scale;
  gboolean ok = type >= TYPE_DOUBLE || fortran != NULL || is_big_endian
                    ? read_one_by_one (file, picture, type, fortran != NULL, is_big_endian, error)
                    : gg_samples_read (file, picture->data, gg_picture_get_bytes (picture), error);
  return ok ? g_steal_pointer (&picture) : NULL;
}

gboolean
gg_npy_write (FILE *file, const GgPicture *picture, GError **error)
{
  /* The array must start at a multiple of 64 bytes, and ten come before the dictionary. */
  enum {
    LENGTH = 128 - 10
  };
  guint width = picture->width, height = picture->height, n = picture->n_channels;
  g_autofree char *shape = picture->is_planar ? g_strdup_printf ("%u, %u, %u", n, height, width)
                           : n > 1            ? g_strdup_printf ("%u, %u, %u", height, width, n)
                                              : g_strdup_printf ("%u, %u", height, width);
  g_autofree char *header =
      g_strdup_printf ("{'descr': '%c%s', 'fortran_order': False, 'shape': (%s), }",
                       picture->type == GG_SAMPLE_U8 ? '|' : '<', type_names[picture->type], shape);

  if (fprintf (file, MAGIC "%c%c%c%c%-*s\n", 1, 0, LENGTH, 0, LENGTH - 1, header) < 0)
    return gg_fail (error, GG_ERROR_IO, "%s", g_strerror (errno));
  return gg_samples_write (file, picture, error);
}
