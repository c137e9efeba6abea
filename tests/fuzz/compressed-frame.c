/* The payload's size in two bytes, and then its stored bytes. Those also serve as pixels, which
 * must come back as they were. */
#include "fuzz/fuzz.h"

#include "record/compression.h"

static gboolean
decompress (GgCodec *codec, const guint8 *stored, gsize stored_bytes, guint8 *payload, gsize size)
{
  memcpy (gg_codec_reserve_input (codec, stored_bytes), stored, stored_bytes);
  return gg_decompress (codec, stored_bytes, payload, size);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  g_autoptr (GgCodec) packer = gg_codec_new ();
  g_autoptr (GgCodec) unpacker = gg_codec_new ();
  gsize n_formats = 0, stored_bytes = 0;
  GgLayout layout;

  if (size < 3)
    return 0;
  g_autofree guint8 *payload = g_malloc (data[0] | data[1] << 8), *again = g_malloc (size);
  decompress (unpacker, data + 2, size - 2, payload, data[0] | data[1] << 8);

  while (gg_format_get_table ()[n_formats].name != NULL)
    n_formats++;
  const GgFormatInfo *info = &gg_format_get_table ()[data[0] % MAX (n_formats, 1)];
  gg_layout_init (&layout, 0, info, data[1] + 1u, data[size - 1] + 1u, NULL);
  const guint8 *stored = gg_compress (packer, &layout, data, size, &stored_bytes);
  g_assert_true (stored == NULL || (decompress (unpacker, stored, stored_bytes, again, size) &&
                                    memcmp (data, again, size) == 0));
  return 0;
}
