#include "image/file.h"
#include "support/harness.h"

#include <tiffio.h>
#include <unistd.h>

#define READ(name, literal)                                                                        \
  gg_file_read (write_scratch (name, literal, sizeof (literal) - 1), &test_error)

static GgPicture *
make_picture (guint n_channels, GgSampleType type)
{
  GgPicture *picture = gg_picture_new (37, 19, n_channels, type, NULL);

  for (gsize i = 0; i < gg_picture_get_bytes (picture); i++)
    ((guint8 *) picture->data)[i] = (guint8) (i * 7 + i / 5);
  return picture;
}

static void
require_same (const GgPicture *picture, const char *path)
{
  g_autoptr (GgPicture) read = gg_file_read (path, &test_error);

  OK (read);
  ck_assert (read->width == 37 && read->n_channels == picture->n_channels &&
             read->type == picture->type);
  ck_assert_mem_eq (read->data, picture->data, gg_picture_get_bytes (picture));
}

START_TEST (round_trips_and_notices_truncation)
{
  const char *const names[] = {"a.png", "a.TIF", "a.npy", "a.pgm", "a.ppm"};
  guint n_written = 0;

  for (guint i = 0; i < G_N_ELEMENTS (names) * 4 * 4; i++) {
    g_autoptr (GgPicture) picture = make_picture (1 + i % 4, (GgSampleType) (i / 4 % 4));
    const char *path = scratch_path (names[i / 16]);
    if (!gg_file_write (path, picture, &test_error)) {
      ck_assert (take_error (GG_ERROR_INVALID, "holds"));
      continue;
    }
    n_written++;
    require_same (picture, path);
    ck_assert_int_eq (truncate (path, 135), 0);
    FAILS (gg_file_read (path, &test_error), GG_ERROR_INVALID, names[i / 16]);
  }
  ck_assert_uint_eq (n_written, 6 + 9 + 16 + 2 + 2);
}
END_TEST

START_TEST (writes_red_first_into_image_files)
{
  guint16 bgr[] = {1, 2, 0x0304};
  GgPicture picture = {
      .width = 1, .height = 1, .n_channels = 3, .type = GG_SAMPLE_U16, .is_bgr = TRUE, .data = bgr};
  g_autofree char *contents = NULL;

  OK (gg_file_write (scratch_path ("b.ppm"), &picture, &test_error));
  OK (g_file_get_contents (scratch_path ("b.ppm"), &contents, NULL, &test_error));
  ck_assert_mem_eq (contents, "P6\n1 1\n65535\n\3\4\0\2\0\1", 19);
}
END_TEST

START_TEST (reads_other_programs_ways_of_writing)
{
  g_autoptr (GgPicture) windows = READ ("c.pgm", "P5\r\n# note\r\n2 1\r\n255\r\n\n\7");
  g_autoptr (GgPicture) mac = READ ("c.pgm", "P5\r2 1\r255\r\n\7");
  g_autoptr (GgPicture) columns = READ (
      "c.npy", "\x93NUMPY\1\0\x3B\0{'descr': '<i4', 'fortran_order': True, 'shape': (2, 2), }\n"
               "\1\0\0\0\2\0\0\0\3\0\0\0\4\0\0\0");

  OK (windows && mac && columns);
  ck_assert_mem_eq (windows->data, "\n\7", 2);
  ck_assert_mem_eq (mac->data, "\n\7", 2);
  ck_assert (gg_picture_get_sample (columns, 1) == 3 && gg_picture_get_sample (columns, 2) == 2);
}
END_TEST

START_TEST (reads_tiled_planar_big_endian_tiff)
{
  g_autoptr (GgPicture) picture = make_picture (3, GG_SAMPLE_U16);
  TIFF *tiff = TIFFOpen (scratch_path ("d.tif"), "wb");
  const guint32 tags[][2] = {{TIFFTAG_IMAGEWIDTH, 37},
                             {TIFFTAG_IMAGELENGTH, 19},
                             {TIFFTAG_BITSPERSAMPLE, 16},
                             {TIFFTAG_SAMPLESPERPIXEL, 3},
                             {TIFFTAG_TILEWIDTH, 16},
                             {TIFFTAG_TILELENGTH, 16},
                             {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB},
                             {TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE},
                             {TIFFTAG_COMPRESSION, COMPRESSION_LZW}};

  for (gsize i = 0; i < G_N_ELEMENTS (tags); i++)
    TIFFSetField (tiff, tags[i][0], tags[i][1]);
  for (guint tile = 0; tile < 18; tile++) {
    guint left = tile % 3 * 16, top = tile / 3 % 2 * 16, plane = tile / 6;
    guint16 samples[256];
    for (guint i = 0; i < 256; i++)
      samples[i] =
          ((guint16 *)
               picture->data)[(MIN (top + i / 16, 18) * 37 + MIN (left + i % 16, 36)) * 3 + plane];
    TIFFWriteTile (tiff, samples, left, top, 0, (guint16) plane);
  }
  TIFFClose (tiff);
  require_same (picture, scratch_path ("d.tif"));
}
END_TEST

START_TEST (refuses_bad_files_and_places)
{
  FAILS (READ ("e.pgm", "P5 70000 1 255 "), GG_ERROR_LIMIT, "70000x1");
  FAILS (READ ("e.pgm", "P5 60000 60000 255 "), GG_ERROR_LIMIT, "2 GiB");
  FAILS (READ ("e.pgm", "P5 2 2 0 "), GG_ERROR_INVALID, "maximum");
  FAILS (READ ("e.png", "P5 1 1 255 xxxxxxxx"), GG_ERROR_INVALID, "PNG");
  FAILS (READ ("e.tif", ""), GG_ERROR_INVALID, "TIFF");
  FAILS (READ ("e.npy", "\x93NUMPY\1\0\x23\0{'descr': '>c16', 'shape': (2, 2)}\n"),
         GG_ERROR_UNSUPPORTED, ">c16");
  FAILS (gg_file_check_place ("/nowhere/a.png", &test_error), GG_ERROR_IO, "No such file");
  FAILS (gg_file_check_ending ("a.gif", &test_error), GG_ERROR_INVALID, "must end in");
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, round_trips_and_notices_truncation, writes_red_first_into_image_files,
           reads_other_programs_ways_of_writing, reads_tiled_planar_big_endian_tiff,
           refuses_bad_files_and_places)
