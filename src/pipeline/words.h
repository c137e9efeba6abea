/* Splitting pipeline text into its key=value words. */
#pragma once

#include <glib.h>

#define GG_MAX_PIPELINE_BYTES 65536

/* Returns: (transfer full): the words, unquoted as by a shell. */
GStrv gg_pipeline_split (const char *text, GError **error);

/* What follows "key=" in `word`, or in the first of `words` that has that key; or NULL. */
const char *gg_word_get_value (const char *word, const char *key);
const char *gg_words_find (GStrv words, const char *key);

/* Adds a word to pipeline text, with quotes if it needs them. */
void gg_words_append (GString *text, const char *word);

/* The file or library that the word names, with which its value begins. (transfer full) (nullable)
 */
char *gg_word_dup_path (const char *word);

/* The length of the path in the value of calibration=, which may end in #left or #right. */
gsize gg_calibration_measure_path (const char *value);

/* The text with `move (path, folder)` in place of each path. (transfer full) */
typedef char *(*GgPathFunc) (const char *path, const char *folder);
char *gg_pipeline_move_paths (const char *text, GgPathFunc move, const char *folder,
                              GError **error);

/* The text with only the NULL-terminated `keys`, or if not `keeps`, without them. (transfer full)
 */
char *gg_pipeline_filter (const char *text, const char *const *keys, gboolean keeps,
                          GError **error);

#define GG_KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define GG_READ_KEYS "pattern", "range", "byteswap"
#define GG_CORRECTION_KEYS "black", "dark", "flat", "defects"
