/* The codec, and a recorder that uses it. */
#include "record/compression.h"

#include "support/recordings.h"

#include <zstd.h>

static gint is_compressor_slow;

/* NOLINTBEGIN: the linker chooses these names. */
size_t __real_ZSTD_compress2 (ZSTD_CCtx *context, void *to, size_t room, const void *from,
                              size_t size);
size_t __wrap_ZSTD_compress2 (ZSTD_CCtx *context, void *to, size_t room, const void *from,
                              size_t size);

size_t
__wrap_ZSTD_compress2 (ZSTD_CCtx *context, void *to, size_t room, const void *from, size_t size)
{
  if (g_atomic_int_get (&is_compressor_slow))
    g_usleep (300 * G_TIME_SPAN_MILLISECOND);
  return __real_ZSTD_compress2 (context, to, room, from, size);
}
/* NOLINTEND */

/* Returns the stored size. */
static gsize
round_trip (const GgLayout *layout, const guint8 *payload, gsize size)
{
  g_autoptr (GgCodec) packer = gg_codec_new ();
  g_autoptr (GgCodec) unpacker = gg_codec_new ();
  g_autofree guint8 *again = g_malloc (size);
  g_autofree char *name = gg_layout_describe (layout);
  gsize stored_bytes = size;
  const guint8 *stored = gg_compress (packer, layout, payload, size, &stored_bytes);

  if (stored == NULL)
    return size;
  memcpy (gg_codec_reserve_input (unpacker, stored_bytes), stored, stored_bytes);
  REQUIRE (stored_bytes < size && gg_decompress (unpacker, stored_bytes, again, size) &&
               memcmp (payload, again, size) == 0,
           "%s does not come back", name);
  REQUIRE (!gg_decompress (unpacker, stored_bytes, again, size - 1) &&
               !gg_decompress (unpacker, stored_bytes - 1, again, size),
           "%s passes at another size", name);
  return stored_bytes;
}

/* Rows that repeat, with a few bytes of anything: in unused bits, padding and chunks too. */
START_TEST (every_format_comes_back_bit_for_bit)
{
  static const guint8 masks[] = {0xFF, 0xF0, 0x01, 0};
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());

  for (const GgFormatInfo *info = gg_format_get_table (); info->name != NULL; info++)
    for (guint round = 0; round < 8; round++) {
      GgLayout layout;

      gg_layout_init (&layout, 0, info, 200 + round, 64 + round, NULL);
      if (round >= 6 && info->encoding.packing != GG_PACKING_PLANAR)
        gg_layout_set_stride (&layout, gg_layout_get_row_bytes (&layout) + round, NULL);

      gsize size = gg_layout_get_bytes (&layout) + round % 2 * 37;
      g_autofree guint8 *payload = g_malloc (size);
      for (gsize i = 0; i < size; i++)
        payload[i] =
            (guint8) ((g_rand_int_range (random, 0, 100) == 0 ? g_rand_int (random) : 0xFF) &
                      masks[round % 4]);
      REQUIRE (round_trip (&layout, payload, size) < size / 4 * 3, "%s stays large in round %u",
               info->name, round);
    }
}
END_TEST

START_TEST (noise_tiny_frames_and_unknown_formats_do_no_harm)
{
  static const guint sizes[][2] = {{1, 1}, {1, 3000}, {3000, 1}, {3, 999}, {4, 999}, {999, 3}};
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());
  guint8 noise[30000], flat[sizeof noise + 70000] = {0};
  GgLayout layout;

  for (gsize i = 0; i < sizeof noise; i++)
    noise[i] = (guint8) g_rand_int (random);
  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    for (guint bits = 0; bits <= 48; bits++) {
      gg_layout_init (&layout, 0x81000099 | bits << 16, NULL, sizes[i][0], sizes[i][1], NULL);
      round_trip (&layout, noise, gg_layout_get_bytes (&layout) + 1);
      round_trip (&layout, flat, gg_layout_get_bytes (&layout) + 1);
    }
  gg_layout_init (&layout, 0, gg_format_find (gg_format_parse ("Mono8", NULL)), 200, 150, NULL);
  ck_assert_uint_eq (round_trip (&layout, noise, sizeof noise), sizeof noise);
  ck_assert_uint_lt (round_trip (&layout, flat, sizeof noise), 600);
  ck_assert_uint_eq (round_trip (&layout, flat, sizeof flat), sizeof flat);
}
END_TEST

/* A ramp with two bits of noise, as 12 bits at the bottom of a word, at its top, and packed. */
START_TEST (the_same_samples_take_the_same_room_in_any_packing)
{
  enum {
    WIDTH = 512,
    HEIGHT = 256,
    COUNT = WIDTH * HEIGHT
  };
  static const char *const names[] = {"BayerRG12", "BayerRG16", "BayerRG12p", "BayerRG12Packed"};
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());
  g_autofree guint8 *payload = g_malloc (2 * COUNT);
  GgLayout layout;

  for (gsize format = 0; format < G_N_ELEMENTS (names); format++) {
    for (gsize i = 0; i < COUNT; i += 2) {
      guint a = (guint) (i % WIDTH + 3 * (i / WIDTH)) + g_rand_int (random) % 4,
            b = a + 2000 + g_rand_int (random) % 4;
      const guint32 pairs[] = {a | b << 16, (a | b << 16) << 4, a | b << 12,
                               a >> 4 | (a & 15) << 8 | b << 12};
      memcpy (payload + i / 2 * (format < 2 ? 4 : 3), &pairs[format], 4);
    }
    gg_layout_init (&layout, 0, gg_format_find (gg_format_parse (names[format], NULL)), WIDTH,
                    HEIGHT, NULL);
    ck_assert_uint_lt (8 * round_trip (&layout, payload, gg_layout_get_bytes (&layout)), 3 * COUNT);
  }
}
END_TEST

START_TEST (frames_are_stored_plain_rather_than_lost)
{
  g_autoptr (GgRecorderOptions) options = gg_recorder_options_new ();
  g_auto (Line) line = new_line ("");

  gg_recorder_options_set_compression (options, TRUE);
  g_autoptr (GgRecorder) recorder = new_recorder_with (&line, "slow", options);
  start_line (&line);
  pass_frames (&line, 1);
  EVENTUALLY (gg_recorder_get_counter (recorder, GG_RECORDER_WRITTEN) == 1);
  g_atomic_int_set (&is_compressor_slow, TRUE);
  pass_frames (&line, 199);
  OK (gg_recorder_finish (recorder, &test_error));
  g_atomic_int_set (&is_compressor_slow, FALSE);

  guint64 n_plain = gg_recorder_get_counter (recorder, GG_RECORDER_STORED_PLAIN);
  g_autoptr (GgRecording) recording = open_recording ("slow");
  ck_assert_uint_gt (n_plain, 100);
  for (guint64 i = 0; i < 200; i++)
    n_plain -= recorded_value (recording, i, GG_RECORDED_STORED_BYTES) == LINE_BYTES;
  ck_assert_uint_eq (n_plain, 0);
  ck_assert_uint_eq (count_intact_frames ("slow"), 200);
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, every_format_comes_back_bit_for_bit,
           noise_tiny_frames_and_unknown_formats_do_no_harm,
           the_same_samples_take_the_same_room_in_any_packing,
           frames_are_stored_plain_rather_than_lost)
