#include "support/harness.h"

#include "backend/cpu/device.h"
#include "support/fake-device.h"
#include "support/namespace.h"

#include <glib/gstdio.h>
#include <stdlib.h>

#define SKIPPED 77

GError *test_error;
static const char *backend_name = "cpu";
static char *scratch;

gboolean
take_error (int code, const char *text)
{
  if (!g_error_matches (test_error, GG_ERROR, code) || strstr (test_error->message, text) == NULL)
    return FALSE;
  g_clear_error (&test_error);
  return TRUE;
}

void
idle_briefly (void)
{
  if (!g_main_context_iteration (NULL, FALSE))
    g_usleep (500);
}

gboolean
test_backend_is (const char *prefix)
{
  return g_str_has_prefix (backend_name, prefix);
}

GgDevice *
test_open_baseline (int index G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
  return gg_cpu_open_variant (&gg_cpu_baseline, 1);
}

GgDeviceOpener
test_device_opener (void)
{
  if (test_backend_is ("cpu-baseline"))
    return test_open_baseline;
  if (test_backend_is ("fake"))
    return test_backend_is ("fake-unregistrable") ? fake_open_unregistrable : fake_open;
  return test_backend_is ("cuda") ? gg_cuda_open : gg_cpu_open;
}

guint32
test_seed (void)
{
  const char *text = g_getenv ("GPUGRAB_TEST_SEED");
  return text != NULL ? (guint32) g_ascii_strtoull (text, NULL, 10) : 1;
}

static const char *
join (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  return g_intern_string (path);
}

const char *
scratch_path (const char *name)
{
  return join (scratch, name);
}

const char *
data_path (const char *name)
{
  return join (g_getenv ("GPUGRAB_TEST_DATA"), name);
}

const char *
write_scratch (const char *name, gconstpointer contents, gssize size)
{
  /* Windows replaces no file that is open, as it may be until a source has been cleaned up. */
  if (IS_WINDOWS)
    gg_wait_for_cleanup ();
  OK (g_file_set_contents (scratch_path (name), contents, size, &test_error));
  return scratch_path (name);
}

static void
remove_tree (const char *path)
{
  GDir *entries = g_file_test (path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open (path, 0, NULL);

  for (const char *name; entries != NULL && (name = g_dir_read_name (entries)) != NULL;) {
    g_autofree char *inner = g_build_filename (path, name, NULL);
    remove_tree (inner);
  }
  g_clear_pointer (&entries, g_dir_close);
  (void) g_remove (path);
}

void
remove_scratch (const char *name)
{
  remove_tree (scratch_path (name));
}

gboolean
is_signalled (int fd, gpointer handle)
{
  GPollFD poll = {handle != NULL ? GPOINTER_TO_INT (handle) : fd, G_IO_IN, 0};

  ck_assert ((fd >= 0) != (handle != NULL));
  return g_poll (&poll, 1, 0) == 1 && poll.revents == G_IO_IN;
}

static void
set_up (void)
{
  g_clear_error (&test_error);
  fake_reset (test_seed ());
}

/* Every test must give back all that it took. */
static void
tear_down (void)
{
  while (g_main_context_iteration (NULL, FALSE))
    ;
  gg_wait_for_cleanup ();
  gg_set_pinning_budget_bytes (0);
  ck_assert_uint_eq (gg_get_pinned_bytes (), 0);
  ck_assert_int_eq (fake_count_live_resources (), 0);
}

static int
skip (const char *reason)
{
  g_print ("SKIPPED: %s\n", reason);
  return SKIPPED;
}

int
run_tests (int argc, char **argv, Needs needs, const TTest *const *tests)
{
  /* compute-sanitizer must share the namespace, so it is run under the program `isolated`. */
  gboolean is_isolated = g_strcmp0 (g_getenv ("ISOLATED"), "yes") == 0;

  backend_name = argc > 1 ? argv[1] : backend_name;
  if ((needs & (NEEDS_NETWORK | NEEDS_ISOLATION)) && !is_isolated && !enter_own_network () &&
      (needs & NEEDS_ISOLATION))
    return skip ("this system allows no network namespace, and these tests would broadcast");
  if ((needs & NEEDS_DATA) && g_getenv ("GPUGRAB_TEST_DATA") == NULL)
    return skip ("GPUGRAB_TEST_DATA is not set");
  if ((needs & NEEDS_OWN_PROCESS) && g_getenv ("CK_RUN_CASE") == NULL)
    return skip ("name one test in CK_RUN_CASE");
  g_autofree char *ip = g_find_program_in_path ("ip");
  if ((needs & NEEDS_IP) && ip == NULL)
    return skip ("the program ip is not installed");
  if (test_backend_is ("cuda")) {
    g_autoptr (GgDevice) device = gg_cuda_open (-1, &test_error);
    if (device == NULL)
      return skip (test_error->message) && g_getenv ("GPUGRAB_REQUIRE_GPU") ? EXIT_FAILURE
                                                                            : SKIPPED;
  }

  Suite *suite = suite_create (backend_name);
  for (; *tests != NULL; tests++) {
    TCase *tcase = tcase_create ((*tests)->name);
    tcase_add_checked_fixture (tcase, set_up, needs & NEEDS_OWN_PROCESS ? NULL : tear_down);
    tcase_add_test (tcase, *tests);
    suite_add_tcase (suite, tcase);
  }
  g_print ("Seed %u\n", test_seed ());
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  scratch = g_dir_make_tmp ("gpugrab-test-XXXXXX", NULL);

  SRunner *runner = srunner_create (suite);
  /* CUDA does not survive a fork. */
  srunner_set_fork_status (runner, CK_NOFORK);
  srunner_run_all (runner, CK_ENV);
  int n_failed = srunner_ntests_failed (runner);
  srunner_free (runner);
  remove_tree (scratch);
  return n_failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
