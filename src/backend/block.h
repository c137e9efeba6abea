/* A block of memory that knows how to give itself back. */
#pragma once

#include "backend/backend.h"

/* What cudaMalloc guarantees, and so what users' kernels may assume of their memory. */
#define GG_DEVICE_ALIGNMENT 256

typedef enum {
  GG_BLOCK_DEVICE,
  GG_BLOCK_PINNED, /* page-aligned, and counted against the pinning budget */
} GgBlockKind;

typedef struct {
  GgDevice *device;
  GgBlockKind kind;
  gsize size;
  guint8 *data;
} GgBlock;

GgBlock *gg_block_new (GgDevice *device, GgBlockKind kind, gsize size, GError **error);

/* No work may still use it. Can wait for the whole GPU, so keep it off the frame's path. */
void gg_block_free (GgBlock *block);

/* gg_block_free() on a clean-up thread. */
void gg_block_free_later (GgBlock *block);
