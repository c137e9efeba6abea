/* The application's memory that is page-locked, in one table for the process: CUDA refuses a range
 * twice, and two sources may well register the same one. */
#pragma once

#include "backend/backend.h"
#include "memory/ranges.h"

typedef struct GgPin GgPin;

/* Has a reference to the device. */
GgPinner gg_pinner_new (GgDevice *device);

/* Keeps that memory pinned until the unref. If it is not pinned, returns NULL and says why not in
 * `why_not`, which may be NULL. Does not block. */
GgPin *gg_pin_find (GgDevice *device, gconstpointer data, gsize size, char **why_not);

gboolean gg_pin_exists (GgDevice *device, gconstpointer data, gsize size);

/* Blocks if the memory has been unregistered meanwhile. */
void gg_pin_unref (GgPin *pin);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgPin, gg_pin_unref)
