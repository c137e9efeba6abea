/* Stands in for libFuzzer. */
#include "fuzz/fuzz.h"

START_TEST (no_input_of_the_corpus_does_harm)
{
  g_autoptr (GDir) corpus = g_dir_open (CORPUS, 0, &test_error);
  guint n_inputs = 0;

  OK (corpus);
  for (const char *name; (name = g_dir_read_name (corpus)) != NULL; n_inputs++) {
    g_autofree char *path = g_build_filename (CORPUS, name, NULL), *data = NULL;
    gsize size = 0;

    g_print ("%s\n", name);
    OK (g_file_get_contents (path, &data, &size, &test_error));
    LLVMFuzzerTestOneInput ((const guint8 *) data, size);
  }
  ck_assert_uint_gt (n_inputs, 0);
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, no_input_of_the_corpus_does_harm)
