#include "sim/register-space.h"

#include "gige/wire.h"

#include <string.h>

#define MAX_WORDS (4u << 20)
#define MAX_SELECTORS 4

/* A table asked for every word of a range would take too long beyond this many bytes. */
#define SHORT_RANGE 4096

typedef struct {
  guint64 index, bank; /* the address over four; 0 for the word itself */
  guint8 bytes[4];
} Word;

typedef struct {
  guint64 index;
  guint count;
  guint64 selectors[MAX_SELECTORS];
} Banks;

struct GgRegisters {
  GHashTable *words, *banks;
};

static guint
hash_word (gconstpointer data)
{
  const Word *word = data;
  return (guint) ((word->index ^ word->bank) * G_GUINT64_CONSTANT (0x9E3779B97F4A7C15) >> 32);
}

static gboolean
is_same_word (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, offsetof (Word, bytes)) == 0;
}

GgRegisters *
gg_registers_new (void)
{
  GgRegisters *memory = g_new (GgRegisters, 1);

  memory->words = g_hash_table_new_full (hash_word, is_same_word, g_free, NULL);
  memory->banks = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  return memory;
}

void
gg_registers_free (GgRegisters *memory)
{
  g_hash_table_unref (memory->words);
  g_hash_table_unref (memory->banks);
  g_free (memory);
}

void
gg_registers_copy (GgRegisters *memory, const GgRegisters *from)
{
  GHashTableIter iter;
  gpointer word = NULL;

  g_hash_table_remove_all (memory->words);
  g_hash_table_iter_init (&iter, from->words);
  while (g_hash_table_iter_next (&iter, &word, NULL))
    g_hash_table_add (memory->words, g_memdup2 (word, sizeof (Word)));
}

static Word *
find (const GgRegisters *memory, guint64 index, guint64 bank)
{
  return g_hash_table_lookup (memory->words, &(Word){index, bank, {0}});
}

/* The word in its present bank. Selectors may have banks too, but not without end. */
static Word
load (const GgRegisters *memory, guint64 index, int depth)
{
  const Banks *banks = depth < MAX_SELECTORS ? g_hash_table_lookup (memory->banks, &index) : NULL;
  Word word = {index, 0, {0}};

  for (guint i = 0; banks != NULL && i < banks->count; i++)
    word.bank = word.bank * G_GUINT64_CONSTANT (0x100000001B3) + 1 +
                gg_wire_get (load (memory, banks->selectors[i], depth + 1).bytes, 4);
  const Word *stored = find (memory, index, word.bank);
  if (stored == NULL && word.bank != 0)
    stored = find (memory, index, 0);
  if (stored != NULL)
    memcpy (word.bytes, stored->bytes, sizeof word.bytes);
  return word;
}

void
gg_registers_read (const GgRegisters *memory, guint64 address, guint8 *bytes, gsize size)
{
  for (gsize done = 0, part = 0; done < size; done += part) {
    gsize skipped = (address + done) % 4;
    Word word = load (memory, (address + done) / 4, 0);
    part = MIN (4 - skipped, size - done);
    memcpy (bytes + done, word.bytes + skipped, part);
  }
}

gboolean
gg_registers_write (GgRegisters *memory, guint64 address, const guint8 *bytes, gsize size)
{
  for (gsize done = 0, part = 0; done < size; done += part) {
    gsize skipped = (address + done) % 4;
    Word word = load (memory, (address + done) / 4, 0);
    Word *stored = find (memory, word.index, word.bank);

    part = MIN (4 - skipped, size - done);
    memcpy (word.bytes + skipped, bytes + done, part);
    if (stored != NULL)
      *stored = word;
    else if (g_hash_table_size (memory->words) < MAX_WORDS)
      g_hash_table_add (memory->words, g_memdup2 (&word, sizeof word));
    else
      return FALSE;
  }
  return TRUE;
}

guint32
gg_registers_get (const GgRegisters *memory, guint64 address)
{
  guint8 bytes[4];

  gg_registers_read (memory, address, bytes, sizeof bytes);
  return (guint32) gg_wire_get (bytes, sizeof bytes);
}

void
gg_registers_set (GgRegisters *memory, guint64 address, guint32 value)
{
  guint8 bytes[4];

  gg_wire_put (bytes, sizeof bytes, value);
  gg_registers_write (memory, address, bytes, sizeof bytes);
}

gboolean
gg_registers_is_used (const GgRegisters *memory, guint64 address, guint64 size)
{
  guint64 first = address / 4, n_words = (address % 4 + size + 3) / 4;
  GHashTableIter iter;
  gpointer word = NULL;

  for (guint64 i = 0; size <= SHORT_RANGE && i < n_words; i++)
    if (find (memory, first + i, 0) != NULL)
      return TRUE;
  g_hash_table_iter_init (&iter, memory->words);
  while (size > SHORT_RANGE && g_hash_table_iter_next (&iter, &word, NULL))
    if (((Word *) word)->index - first < n_words)
      return TRUE;
  return FALSE;
}

void
gg_registers_add_banks (GgRegisters *memory, guint64 address, guint64 selector_address)
{
  guint64 index = address / 4;
  Banks *banks = g_hash_table_lookup (memory->banks, &index);

  if (banks == NULL)
    g_hash_table_add (memory->banks, banks = g_memdup2 (&(Banks){.index = index}, sizeof (Banks)));
  for (guint i = 0; i < banks->count; i++)
    if (banks->selectors[i] == selector_address / 4)
      return;
  if (banks->count < MAX_SELECTORS)
    banks->selectors[banks->count++] = selector_address / 4;
}

static gint
compare_words (gconstpointer a, gconstpointer b)
{
  guint64 first = ((const Word *) a)->index, second = ((const Word *) b)->index;
  return (first > second) - (first < second);
}

void
gg_registers_for_each_run (const GgRegisters *memory, GgRegistersFunc func, gpointer data)
{
  g_autoptr (GList) words = g_list_sort (g_hash_table_get_keys (memory->words), compare_words);
  g_autoptr (GByteArray) run = g_byte_array_new ();

  for (const GList *at = words; at != NULL; at = at->next) {
    const Word *word = at->data;
    g_byte_array_append (run, word->bytes, sizeof word->bytes);
    if (at->next == NULL || ((const Word *) at->next->data)->index != word->index + 1) {
      func (4 * (word->index + 1) - run->len, run->data, run->len, data);
      g_byte_array_set_size (run, 0);
    }
  }
}
