/* Lossless compression of one payload: a predictor, and then Zstandard. */
#pragma once

#include "image/layout.h"

/* Memory that is kept from frame to frame, for one thread at a time. */
typedef struct GgCodec GgCodec;

GgCodec *gg_codec_new (void);
void gg_codec_free (GgCodec *codec);

/* Whether a payload holds no more than its pixels, their padding and some chunks. No other is ever
 * compressed, so a reader can refuse the rest before it takes memory. */
gboolean gg_is_compressible (const GgLayout *layout, gsize payload_bytes);

/* Returns bytes that last until the codec's next use, or NULL if the payload gets no smaller. */
const guint8 *gg_compress (GgCodec *codec, const GgLayout *layout, const guint8 *payload,
                           gsize payload_bytes, gsize *stored_bytes);

/* Where gg_decompress() expects the stored bytes. NULL if there is no memory. */
guint8 *gg_codec_reserve_input (GgCodec *codec, gsize stored_bytes);

/* FALSE unless they give exactly that many bytes. */
gboolean gg_decompress (GgCodec *codec, gsize stored_bytes, guint8 *payload, gsize payload_bytes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgCodec, gg_codec_free)
