/* Reading what people type, the same in every locale. */
#pragma once

#include <glib.h>

/* A whole finite decimal number, with a point. */
gboolean gg_text_to_double (const char *text, double *value);

/* The shorter of two forms that reads back as the same number. (transfer full) */
char *gg_text_from_double (double value);

/* A whole integer, decimal (also with leading zeros) or 0x hexadecimal. */
gboolean gg_text_to_integer (const char *text, gint64 *value);

/* Exactly `size` bytes as hexadecimal digits, with or without 0x. A failure writes nothing. */
gboolean gg_text_to_bytes (const char *text, gpointer bytes, gsize size);

/* 0x and two digits a byte. (transfer full) */
char *gg_text_from_bytes (gconstpointer bytes, gsize size);

/* 192.168.1.20, as a number in host byte order. */
gboolean gg_text_to_ipv4 (const char *text, guint32 *address);

/* That, or a MAC address: six pairs of hexadecimal digits between colons or hyphens. */
gboolean gg_text_to_address (const char *text, gint64 *value);

/* (transfer full) */
char *gg_text_from_ipv4 (guint32 address);
char *gg_text_from_mac (guint64 address);

/* on/off, true/false, yes/no or 1/0, in any letter case. */
gboolean gg_text_to_boolean (const char *text, gboolean *value);

/* "WxH". Either side is 1 or more. */
gboolean gg_text_to_size (const char *text, guint *width, guint *height);

/* ISO 8601, from 1970 to 2099, as nanoseconds since 1970. Without a zone it is UTC. */
gboolean gg_text_to_utc_ns (const char *text, gint64 *utc_ns);

/* Such as 2026-03-01T14:05:09.123456Z, or without hyphens and colons. (transfer full) */
char *gg_text_from_utc_ns (gint64 utc_ns, gboolean is_for_path);

/* 1 to 64 letters, digits, "_" and "-". */
gboolean gg_text_is_name (const char *text);

/* The place of `word` in the NULL-terminated `choices`, ignoring letter case, or -1. */
int gg_text_find (const char *word, const char *const *choices);

/* The one of the NULL-terminated `choices` that is the fewest typing slips from `word`. */
const char *gg_text_nearest (const char *word, const char *const *choices);

/* Past the byte order mark that Windows programs put before UTF-8, if there is one. */
const char *gg_text_skip_mark (const char *text);

/* Text from a camera with everything that could steer a terminal replaced. (transfer full) */
char *gg_text_make_printable (const char *text);
