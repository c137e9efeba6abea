/* Big-endian fields of GigE Vision packets. */
#pragma once

#include <glib.h>

static inline guint64
gg_wire_get (const guint8 *at, int n_bytes)
{
  guint64 value = 0;
  for (int i = 0; i < n_bytes; i++)
    value = value << 8 | at[i];
  return value;
}

/* Returns the place after the field. */
static inline guint8 *
gg_wire_put (guint8 *at, int n_bytes, guint64 value)
{
  for (int i = 0; i < n_bytes; i++)
    at[i] = (guint8) (value >> 8 * (n_bytes - 1 - i));
  return at + n_bytes;
}
