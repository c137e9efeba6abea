/* GgRegisters: a sparse register space, in which what was never written reads as zeros.
 *
 * A camera may keep a selector in a register, and show each selection's value at one address. Such
 * a word has a bank for each value of its selectors, which starts as the word itself. */
#pragma once

#include <glib.h>

typedef struct GgRegisters GgRegisters;

GgRegisters *gg_registers_new (void);
void gg_registers_free (GgRegisters *memory);

/* Takes over all words of `from`, and keeps its own rules for banks. */
void gg_registers_copy (GgRegisters *memory, const GgRegisters *from);

void gg_registers_read (const GgRegisters *memory, guint64 address, guint8 *bytes, gsize size);

/* FALSE if it is full, at 16 MiB. */
gboolean gg_registers_write (GgRegisters *memory, guint64 address, const guint8 *bytes, gsize size);

/* A big-endian word. */
guint32 gg_registers_get (const GgRegisters *memory, guint64 address);
void gg_registers_set (GgRegisters *memory, guint64 address, guint32 value);

/* Whether any word of the range has been written. */
gboolean gg_registers_is_used (const GgRegisters *memory, guint64 address, guint64 size);

void gg_registers_add_banks (GgRegisters *memory, guint64 address, guint64 selector_address);

/* Calls `func` for each run of words that have been written, in the order of their addresses. */
typedef void (*GgRegistersFunc) (guint64 address, const guint8 *bytes, gsize size, gpointer data);
void gg_registers_for_each_run (const GgRegisters *memory, GgRegistersFunc func, gpointer data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgRegisters, gg_registers_free)
