/* What every test program shares. A program takes the backend's name as its argument: cpu (the
 * default), cuda, fake, or fake-unregistrable. */
#pragma once

#include "backend/backend.h"

#include <check.h>
#include <gpugrab/gpugrab.h>

#define IS_WINDOWS (G_DIR_SEPARATOR == '\\')

/* Only a hang takes this long, even under a sanitizer. */
#define PATIENCE_US (60 * G_TIME_SPAN_SECOND)

typedef enum {
  NEEDS_NOTHING = 0,
  NEEDS_NETWORK = 1 << 0,     /* a namespace of its own where that is allowed */
  NEEDS_ISOLATION = 1 << 1,   /* it broadcasts or changes interfaces: skipped without a namespace */
  NEEDS_DATA = 1 << 2,        /* the files in GPUGRAB_TEST_DATA */
  NEEDS_IP = 1 << 3,          /* the program ip */
  NEEDS_OWN_PROCESS = 1 << 4, /* it abandons memory, and only the test in CK_RUN_CASE runs */
} Needs;

int run_tests (int argc, char **argv, Needs needs, const TTest *const *tests);

#define TEST_MAIN(needs, ...)                                                                      \
  int main (int argc, char **argv)                                                                 \
  {                                                                                                \
    const TTest *const tests[] = {__VA_ARGS__, NULL};                                              \
    return run_tests (argc, argv, needs, tests);                                                   \
  }

/* Set by the calls under test, and consumed by these two. */
extern GError *test_error;

/* Check logs every assertion that passes, which is too slow for loops; these log only failures. */
#define REQUIRE(condition, ...)                                                                    \
  do {                                                                                             \
    if (!(condition))                                                                              \
      ck_abort_msg (__VA_ARGS__);                                                                  \
  } while (0)
#define OK(call) REQUIRE (call, "%s: %s", #call, test_error ? test_error->message : "no error set")
#define FAILS(call, kind, text)                                                                    \
  do {                                                                                             \
    REQUIRE (!(call), "%s succeeded", #call);                                                      \
    REQUIRE (take_error (kind, text), "%s: wanted %s with \"%s\", got %d \"%s\"", #call, #kind,    \
             text, test_error ? test_error->code : 0, test_error ? test_error->message : "");      \
  } while (0)

/* Waits, with the default main context running. */
#define EVENTUALLY(condition)                                                                      \
  for (gint64 deadline_us = g_get_monotonic_time () + PATIENCE_US; is_true (!(condition));         \
       idle_briefly ())                                                                            \
  REQUIRE (g_get_monotonic_time () < deadline_us, "Never happened: %s", #condition)

/* Keeps clang from taking a variable that a callback sets for one that never changes. */
static inline gboolean
is_true (gboolean value)
{
  return value;
}

gboolean take_error (int code, const char *text);
void idle_briefly (void);

/* Takes what gg_stream_get_fd() and gg_stream_get_wait_handle() return. */
gboolean is_signalled (int fd, gpointer handle);

GgDeviceOpener test_device_opener (void);

/* As on a CPU without the newer instructions. */
GgDevice *test_open_baseline (int index, GError **error);
gboolean test_backend_is (const char *prefix);

/* GPUGRAB_TEST_SEED, or 1. */
guint32 test_seed (void);

/* In a folder that is removed at the end, or in the test data. Valid until the end. */
const char *scratch_path (const char *name);
const char *data_path (const char *name);
const char *write_scratch (const char *name, gconstpointer contents, gssize size);
void remove_scratch (const char *name);
