/* Reading the enabled chunks of each buffer. */
#pragma once

#include "camera/tree.h"
#include "source/source.h"

typedef struct GgChunkReader GgChunkReader;

/* Asks the camera which chunks are on. NULL if none is. */
GgChunkReader *gg_chunk_reader_new (ArvCamera *camera, const GgTree *tree);
void gg_chunk_reader_free (GgChunkReader *reader);

/* For one thread at a time. `size` is that of all that arrived. */
void gg_chunk_reader_read (GgChunkReader *reader, const guint8 *payload, gsize size,
                           GgRawFrame *raw);
