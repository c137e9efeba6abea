/* TIFF through libtiff, with handlers per file so that the process's own stay untouched. */
#include "image/codecs.h"

#include "base/error.h"
#include "image/layout.h"
#include "image/tiff.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TIFF, TIFFCleanup)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TIFFOpenOptions, TIFFOpenOptionsFree)

static int G_GNUC_PRINTF (4, 0)
    on_message (TIFF *tiff G_GNUC_UNUSED, void *complaint, const char *module G_GNUC_UNUSED,
                const char *format, va_list arguments)
{
  if (complaint != NULL)
    g_vsnprintf (complaint, sizeof (GgTiffComplaint), format, arguments);
  return 1;
}

/* libtiff's own access to files takes a descriptor or a HANDLE, depending on how it was built. */
static tmsize_t
read_bytes (thandle_t fd, void *bytes, tmsize_t size)
{
  return read (GPOINTER_TO_INT (fd), bytes, MIN (size, G_MAXINT));
}

static tmsize_t
write_bytes (thandle_t fd, void *bytes, tmsize_t size)
{
  tmsize_t done = 0;

  for (gssize part = 1; done < size && part > 0; done += MAX (part, 0))
    part = write (GPOINTER_TO_INT (fd), (guint8 *) bytes + done, MIN (size - done, G_MAXINT));
  return done;
}

static toff_t
seek (thandle_t fd, toff_t offset, int whence)
{
  return (toff_t) lseek (GPOINTER_TO_INT (fd), (off_t) offset, whence);
}

static int
leave_open (thandle_t fd G_GNUC_UNUSED)
{
  return 0;
}

static toff_t
measure_file (thandle_t fd)
{
  struct stat status;
  return fstat (GPOINTER_TO_INT (fd), &status) == 0 ? (toff_t) status.st_size : 0;
}

TIFF *
gg_tiff_open (int fd, const char *mode, char *complaint)
{
  g_autoptr (TIFFOpenOptions) options = TIFFOpenOptionsAlloc ();

  TIFFOpenOptionsSetErrorHandlerExtR (options, on_message, complaint);
  TIFFOpenOptionsSetWarningHandlerExtR (options, on_message, NULL);
  return TIFFClientOpenExt ("file", mode, GINT_TO_POINTER (fd), read_bytes, write_bytes, seek,
                            leave_open, measure_file, NULL, NULL, options);
}

static guint
get_short (TIFF *tiff, ttag_t tag)
{
  guint16 value = 0;
  TIFFGetFieldDefaulted (tiff, tag, &value);
  return value;
}

static guint
get_long (TIFF *tiff, ttag_t tag)
{
  guint32 value = 0;
  TIFFGetFieldDefaulted (tiff, tag, &value);
  return value;
}

static GgPicture *
new_picture_for (TIFF *tiff, GError **error)
{
  guint bits = get_short (tiff, TIFFTAG_BITSPERSAMPLE);
  guint format = get_short (tiff, TIFFTAG_SAMPLEFORMAT);
  gboolean is_float = format == SAMPLEFORMAT_IEEEFP && bits == 32;

  if ((!is_float && (format != SAMPLEFORMAT_UINT || bits < 1 || bits > 16)) ||
      get_short (tiff, TIFFTAG_PHOTOMETRIC) > PHOTOMETRIC_RGB) {
    gg_set_error (error, GG_ERROR_UNSUPPORTED,
                  "This TIFF has %u-bit samples of format %u and photometric type %u; save it as "
                  "grey or RGB, with up to 16 unsigned bits or 32-bit floats",
                  bits, format, get_short (tiff, TIFFTAG_PHOTOMETRIC));
    return NULL;
  }
  GgPicture *picture =
      gg_picture_new (get_long (tiff, TIFFTAG_IMAGEWIDTH), get_long (tiff, TIFFTAG_IMAGELENGTH),
                      get_short (tiff, TIFFTAG_SAMPLESPERPIXEL),
                      is_float   ? GG_SAMPLE_F32
                      : bits > 8 ? GG_SAMPLE_U16
                                 : GG_SAMPLE_U8,
                      error);
  if (picture != NULL && !is_float)
    picture->full_scale = (1u << bits) - 1;
  return picture;
}

/* A tile, or a scanline taken as a tile one row high. */
typedef struct {
  guint x, y, plane, width, height;
  gsize pixel_bytes;
  guint8 *data;
} Piece;

static void
paste (GgPicture *picture, const Piece *piece)
{
  gsize size = gg_sample_type_get_bytes (picture->type);

  for (gsize y = piece->y; y < MIN (piece->y + piece->height, picture->height); y++)
    for (gsize x = piece->x; x < MIN (piece->x + piece->width, picture->width); x++)
      memcpy ((guint8 *) picture->data +
                  ((y * picture->width + x) * picture->n_channels + piece->plane) * size,
              piece->data + ((y - piece->y) * piece->width + x - piece->x) * piece->pixel_bytes,
              piece->pixel_bytes);
}

/* From rows of fields that begin with their highest bit, to whole samples in the same place. */
static void
widen (const Piece *piece, guint bits)
{
  gsize size = bits > 8 ? 2 : 1, per_row = piece->width * piece->pixel_bytes / size;
  gsize row_bits = (per_row * bits + 7) / 8 * 8;

  for (gsize i = per_row * piece->height; i-- > 0;) {
    gsize first = i / per_row * row_bits + i % per_row * bits;
    guint16 value = 0;
    for (gsize bit = first; bit < first + bits; bit++)
      value = (guint16) (value << 1 | (piece->data[bit / 8] >> (7 - bit % 8) & 1));
    memcpy (piece->data + i * size, &value, size);
  }
}

static void
invert (GgPicture *picture)
{
  for (gsize i = 0; i < gg_picture_get_bytes (picture); i++)
    ((guint8 *) picture->data)[i] ^=
        (guint8) (picture->full_scale >> 8 * (i % gg_sample_type_get_bytes (picture->type)));
}

static gboolean
read_pieces (TIFF *tiff, GgPicture *picture)
{
  gboolean is_tiled = TIFFIsTiled (tiff);
  guint bits = get_short (tiff, TIFFTAG_BITSPERSAMPLE);
  guint n_planes =
      get_short (tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? picture->n_channels : 1;
  Piece piece = {.width = is_tiled ? get_long (tiff, TIFFTAG_TILEWIDTH) : picture->width,
                 .height = is_tiled ? get_long (tiff, TIFFTAG_TILELENGTH) : 1,
                 .pixel_bytes =
                     gg_sample_type_get_bytes (picture->type) * picture->n_channels / n_planes};

  if (!gg_check_image_size ("A tile", piece.width, piece.height, 8 * piece.pixel_bytes, NULL))
    return FALSE;
  g_autofree guint8 *data = piece.data = g_malloc0 (piece.pixel_bytes * piece.width * piece.height);

  for (piece.plane = 0; piece.plane < n_planes; piece.plane++)
    for (piece.y = 0; piece.y < picture->height; piece.y += piece.height)
      for (piece.x = 0; piece.x < picture->width; piece.x += piece.width) {
        if ((is_tiled ? TIFFReadTile (tiff, data, piece.x, piece.y, 0, (guint16) piece.plane)
                      : TIFFReadScanline (tiff, data, piece.y, (guint16) piece.plane)) < 0)
          return FALSE;
        if (bits % 8 != 0)
          widen (&piece, bits);
        paste (picture, &piece);
      }
  return TRUE;
}

GgPicture *
gg_tiff_read (FILE *file, GError **error)
{
  GgTiffComplaint complaint = "bad tile size";
  g_autoptr (TIFF) tiff = gg_tiff_open (fileno (file), "rm", complaint);
  g_autoptr (GgPicture) picture = NULL;

  if (tiff != NULL && (picture = new_picture_for (tiff, error)) == NULL)
    return NULL;
  if (tiff == NULL || !read_pieces (tiff, picture)) {
    gg_set_error (error, GG_ERROR_INVALID, "Not a whole TIFF file (%s)", complaint);
    return NULL;
  }
  if (get_short (tiff, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_MINISWHITE &&
      picture->type != GG_SAMPLE_F32)
    invert (picture);

  guint orientation = get_short (tiff, TIFFTAG_ORIENTATION);
  gboolean has_alpha = picture->n_channels == 2 && picture->type != GG_SAMPLE_F32;
  if (orientation > 1 || has_alpha)
    gg_picture_straighten (&picture, orientation, has_alpha, error);
  return g_steal_pointer (&picture);
}

gboolean
gg_tiff_write_page (TIFF *tiff, const GgPicture *picture)
{
  static const guint16 alpha[] = {EXTRASAMPLE_UNASSALPHA};
  g_autofree guint8 *row = g_malloc (gg_picture_get_row_bytes (picture));
  gboolean ok = TRUE;

  TIFFSetField (tiff, TIFFTAG_IMAGEWIDTH, picture->width);
  TIFFSetField (tiff, TIFFTAG_IMAGELENGTH, picture->height);
  TIFFSetField (tiff, TIFFTAG_SAMPLESPERPIXEL, picture->n_channels);
  TIFFSetField (tiff, TIFFTAG_BITSPERSAMPLE, 8 * (int) gg_sample_type_get_bytes (picture->type));
  TIFFSetField (tiff, TIFFTAG_SAMPLEFORMAT,
                picture->type == GG_SAMPLE_F32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
  TIFFSetField (tiff, TIFFTAG_PHOTOMETRIC,
                picture->n_channels == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
  TIFFSetField (tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField (tiff, TIFFTAG_ROWSPERSTRIP, 64);
  if (picture->n_channels == 4)
    TIFFSetField (tiff, TIFFTAG_EXTRASAMPLES, 1, alpha);
  for (guint y = 0; ok && y < picture->height; y++) {
    gg_picture_copy_rgb_row (picture, y, row);
    ok = TIFFWriteScanline (tiff, row, y, 0) > 0;
  }
  return ok;
}

gboolean
gg_tiff_write (FILE *file, const GgPicture *picture, GError **error)
{
  GgTiffComplaint complaint = "";
  g_autoptr (TIFF) tiff = gg_tiff_open (fileno (file), "w", complaint);

  return (tiff != NULL && gg_tiff_write_page (tiff, picture) && TIFFFlush (tiff)) ||
         gg_fail (error, GG_ERROR_IO, "%s", complaint);
}
