/* A BigTIFF with a page for each frame, and OME-XML that says when each was taken. The XML grows
 * with the recording, so it is gathered in files, and becomes the first page's description last. */
#include "base/text.h"
#include "cli/export/sequence.h"
#include "frame/picture.h"
#include "image/tiff.h"
#include "platform/files.h"

#include <errno.h>
#include <glib/gprintf.h>
#include <glib/gstdio.h>
#include <math.h>

#define SCHEMA "http://www.openmicroscopy.org/Schemas/OME/2016-06"
#define COUNT_WIDTH 16

typedef struct {
  Sequence sequence;
  const Target *target;
  TIFF *tiff;
  GgTiffComplaint complaint;
  FILE *images, *annotations;
  guint64 n_pages, n_images, n_annotations;

  /* Frames in a row of one size and type are an Image. */
  GgPicture shape;
  guint64 n_planes;
  off_t count_places[2];
  gint64 time_ns;
} OmeTiff;

typedef struct __attribute__ ((packed)) {
  guint16 tag, type;
  guint64 count, offset;
} TiffEntry;

/* XML cannot hold control characters, not even as references. */
static char *
escape (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autoptr (GString) allowed = g_string_new (NULL);

  for (const char *at = valid; *at != '\0'; at = g_utf8_next_char (at)) {
    gunichar character = g_utf8_get_char (at);
    gboolean is_allowed = character < 0x20
                              ? character == '\t' || character == '\n' || character == '\r'
                              : character != 0xFFFE && character != 0xFFFF;
    g_string_append_unichar (allowed, is_allowed ? character : 0xFFFD);
  }

  g_autofree char *markup = g_markup_escape_text (allowed->str, -1);
  GString *escaped = g_string_new (markup);
  g_string_replace (escaped, "\r", "&#13;", 0);
  return g_string_free (escaped, FALSE);
}

static void G_GNUC_PRINTF (2, 3) put (FILE *file, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  (void) g_vfprintf (file, format, arguments);
  va_end (arguments);
}

static off_t
leave_room_for_count (FILE *file)
{
  off_t place = ftello (file);

  put (file, "%*s", COUNT_WIDTH, "");
  return place;
}

static void
end_image (OmeTiff *ome)
{
  for (gsize i = 0; i < G_N_ELEMENTS (ome->count_places); i++) {
    (void) fseeko (ome->images, ome->count_places[i], SEEK_SET);
    put (ome->images, "%" G_GUINT64_FORMAT "\"", ome->n_planes);
  }
  (void) fseeko (ome->images, 0, SEEK_END);
  put (ome->images, "</Pixels></Image>\n");
}

static void
begin_image (OmeTiff *ome, const GgPicture *picture, gint64 utc_ns)
{
  static const char *const types[] = {
      [GG_SAMPLE_U8] = "uint8", [GG_SAMPLE_U16] = "uint16", [GG_SAMPLE_F32] = "float"};
  g_autofree char *name = escape (gg_recording_get_source (ome->target->recording));
  g_autofree char *date = gg_text_from_utc_ns (utc_ns, FALSE);
  guint64 number = ome->n_images++;

  put (ome->images, "<Image ID=\"Image:%" G_GUINT64_FORMAT "\" Name=\"%s\">", number, name);
  if (utc_ns != 0)
    put (ome->images, "<AcquisitionDate>%s</AcquisitionDate>", date);
  put (ome->images,
       "<Pixels ID=\"Pixels:%" G_GUINT64_FORMAT
       "\" DimensionOrder=\"XYCZT\" Type=\"%s\" BigEndian=\"false\" "
       "Interleaved=\"%s\" SizeX=\"%u\" SizeY=\"%u\" SizeZ=\"1\" SizeC=\"%u\" SizeT=\"",
       number, types[picture->type], picture->n_channels > 1 ? "true" : "false", picture->width,
       picture->height, picture->n_channels);
  ome->count_places[0] = leave_room_for_count (ome->images);
  put (ome->images,
       "><Channel ID=\"Channel:%" G_GUINT64_FORMAT ":0\" SamplesPerPixel=\"%u\"/>"
       "<TiffData IFD=\"%" G_GUINT64_FORMAT "\" PlaneCount=\"",
       number, picture->n_channels, ome->n_pages);
  ome->count_places[1] = leave_room_for_count (ome->images);
  put (ome->images, "/>\n");
  ome->shape = *picture;
  ome->n_planes = 0;
  ome->time_ns = 0;
}

static void
annotate (OmeTiff *ome, const char *kind, const char *text)
{
  g_autofree char *escaped = escape (text);
  guint64 number = ome->n_annotations++;

  put (ome->images, "<AnnotationRef ID=\"Annotation:%" G_GUINT64_FORMAT "\"/>", number);
  put (ome->annotations, "<%s ID=\"Annotation:%" G_GUINT64_FORMAT "\"><Value>%s</Value></%s>\n",
       kind, number, escaped, kind);
}

static void
add_plane (OmeTiff *ome, GgRecordedFrame *recorded)
{
  double exposure_us = gg_recorded_frame_get_exposure_us (recorded);
  g_autofree char *time = gg_text_from_double ((double) ome->time_ns / 1e9),
                  *exposure = gg_text_from_double (exposure_us / 1e6);
  const char *note = NULL;

  put (ome->images,
       "<Plane TheZ=\"0\" TheC=\"0\" TheT=\"%" G_GUINT64_FORMAT "\" DeltaT=\"%s\" DeltaTUnit=\"s\"",
       ome->n_planes++, time);
  if (exposure_us > 0 && isfinite (exposure_us))
    put (ome->images, " ExposureTime=\"%s\" ExposureTimeUnit=\"s\"", exposure);
  put (ome->images, ">");
  if (gg_recorded_frame_get_value (recorded, GG_RECORDED_IS_MARKED))
    annotate (ome, "TagAnnotation", "mark");
  for (guint i = 0; (note = gg_recorded_frame_get_note (recorded, i)) != NULL; i++)
    annotate (ome, "CommentAnnotation", note);
  put (ome->images, "</Plane>\n");
}

static gboolean
add (Sequence *sequence, const Shot *shot, GError **error)
{
  OmeTiff *ome = (OmeTiff *) sequence;
  GgPicture picture = gg_image_view (shot->frame, gg_frame_get_image (shot->frame, NULL));
  const GgPicture *shape = &ome->shape;

  if (!gg_file_check_fit (ome->target->path, &picture, error))
    return FALSE;
  ome->time_ns += shot->step_ns;
  if (picture.width != shape->width || picture.height != shape->height ||
      picture.n_channels != shape->n_channels || picture.type != shape->type) {
    if (ome->n_images > 0)
      end_image (ome);
    begin_image (ome, &picture, gg_frame_get_utc_ns (shot->frame));
  }
  add_plane (ome, shot->recorded);
  if (ome->n_pages++ == 0)
    TIFFSetField (ome->tiff, TIFFTAG_IMAGEDESCRIPTION, "An export that has not finished");
  errno = 0;
  return (gg_tiff_write_page (ome->tiff, &picture) && TIFFWriteDirectory (ome->tiff)) ||
         gg_fail (error, GG_ERROR_IO, "%s", errno != 0 ? g_strerror (errno) : ome->complaint);
}

static gboolean
append_file (int fd, FILE *file)
{
  char bytes[1 << 16];
  gboolean ok = !ferror (file) && fseeko (file, 0, SEEK_SET) == 0;

  for (gsize size = 0; ok && (size = fread (bytes, 1, sizeof bytes, file)) > 0;)
    for (gssize done = 0, part = 0; ok && done < (gssize) size; done += part)
      ok = (part = write (fd, bytes + done, size - (gsize) done)) > 0;
  return ok && !ferror (file);
}

/* libtiff would want all of the text in memory. */
static gboolean
point_description_at (int fd, off_t start, off_t end)
{
  off_t place = 0;
  TiffEntry entry = {0};

  if (gg_read_at (fd, &place, sizeof place, 8) != sizeof place)
    return FALSE;
  for (place += 8; gg_read_at (fd, &entry, sizeof entry, place) == sizeof entry;
       place += sizeof entry)
    if (entry.tag == TIFFTAG_IMAGEDESCRIPTION) {
      entry.count = (guint64) (end - start);
      entry.offset = (guint64) start;
      return gg_write_at (fd, &entry, sizeof entry, place) == sizeof entry;
    }
  return FALSE;
}

static gboolean
finish (Sequence *sequence, GError **error)
{
  OmeTiff *ome = (OmeTiff *) sequence;
  int fd = ome->target->fd;

  g_clear_pointer (&ome->tiff, TIFFCleanup);
  end_image (ome);
  put (ome->images, "%s", ome->n_annotations > 0 ? "<StructuredAnnotations>\n" : "");
  put (ome->annotations, "%s</OME>%c", ome->n_annotations > 0 ? "</StructuredAnnotations>" : "",
       '\0');

  off_t start = lseek (fd, lseek (fd, 0, SEEK_END) % 2, SEEK_END);
  return (append_file (fd, ome->images) && append_file (fd, ome->annotations) &&
          point_description_at (fd, start, lseek (fd, 0, SEEK_END))) ||
         gg_fail (error, GG_ERROR_IO, "%s", g_strerror (errno));
}

static void
free_ome_tiff (Sequence *sequence)
{
  OmeTiff *ome = (OmeTiff *) sequence;

  g_clear_pointer (&ome->tiff, TIFFCleanup);
  if (ome->images != NULL)
    (void) fclose (ome->images);
  if (ome->annotations != NULL)
    (void) fclose (ome->annotations);
  g_free (ome);
}

/* Beside the output, as the folder for temporary files may be in memory. */
static FILE *
open_scratch (const char *path)
{
  g_autofree char *name = NULL;
  int fd = gg_file_open_draft (path, &name);

  if (fd < 0)
    return NULL;
  g_unlink (name);
  return fdopen (fd, "w+b");
}

Sequence *
new_ome_tiff (const Target *target, GError **error)
{
  OmeTiff *ome = g_new (OmeTiff, 1);

  *ome = (OmeTiff){{add, finish, free_ome_tiff},
                   target,
                   .images = open_scratch (target->path),
                   .annotations = open_scratch (target->path)};
  if (ome->images == NULL || ome->annotations == NULL ||
      (ome->tiff = gg_tiff_open (target->fd, "w8l", ome->complaint)) == NULL) {
    gg_set_error (error, GG_ERROR_IO, "%s", g_strerror (errno));
    free_ome_tiff (&ome->sequence);
    return NULL;
  }
  put (ome->images,
       "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<OME xmlns=\"" SCHEMA "\" "
       "xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\" "
       "xsi:schemaLocation=\"" SCHEMA " " SCHEMA "/ome.xsd\" Creator=\"gpugrab %s\">\n",
       gg_get_version ());
  return &ome->sequence;
}
