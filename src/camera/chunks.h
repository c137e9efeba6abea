/* Reading the chunks of each buffer. */
#pragma once

#include "genicam/tree.h"
#include "source/source.h"
#include "transport/transport.h"

typedef struct GgChunkReader GgChunkReader;

/* Asks the camera which chunks are on. NULL if chunks are off. */
GgChunkReader *gg_chunk_reader_new (const GgTree *tree);
void gg_chunk_reader_free (GgChunkReader *reader);

/* For one thread at a time. The frame's data and size are those of all that arrived. */
void gg_chunk_reader_read (GgChunkReader *reader, const GgChunkLayout *layout, GgRawFrame *raw);

/* The size of the chunk with which that payload begins, or 0 if it cannot be the image. */
gsize gg_chunk_reader_measure_image (const GgChunkReader *reader);
