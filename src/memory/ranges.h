/* The application's memory that is registered with one source. Thread-safe. */
#pragma once

#include <glib.h>

#define GG_MAX_RANGES 4096

/* How a device page-locks, for those who know of no device. */
typedef struct {
  gpointer device;
  gpointer (*pin) (gpointer device, gpointer data, gsize size);
  GDestroyNotify unpin, unref_device;
} GgPinner;

typedef struct {
  GMutex lock;
  GArray *list;
  GgPinner pinner;
} GgRanges;

void gg_ranges_init (GgRanges *ranges);
gboolean gg_ranges_are_empty (GgRanges *ranges);

/* The rest may block. */
void gg_ranges_clear (GgRanges *ranges);
gboolean gg_ranges_add (GgRanges *ranges, gpointer data, gsize size, GError **error);
gboolean gg_ranges_remove (GgRanges *ranges, gpointer data, GError **error);

/* Pins what is not pinned yet, and from now on each range as it is added. Takes the device. */
void gg_ranges_pin_with (GgRanges *ranges, const GgPinner *pinner);
