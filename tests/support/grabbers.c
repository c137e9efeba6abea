#include "support/grabbers.h"

#include "platform/system.h"

void
reset_grabber (void)
{
  g_autofree char *cause = NULL;
  gpointer library = gg_library_load (TEST_PRODUCER, &cause);
  REQUIRE (library != NULL, "%s", cause);

  gg_wait_for_cleanup ();
  ((void (*) (void)) gg_library_find (library, "reset_cameras")) ();
}

Bench
open_grabber (const char *device, const char *settings)
{
  g_autofree char *address = g_strconcat ("gentl:" TEST_PRODUCER "#", device, NULL);
  Bench bench = open_bench (NULL, address, "");

  set_features (bench.camera, COUNTING);
  set_features (bench.camera, settings);
  return bench;
}

Bench
new_grabber (const char *settings)
{
  reset_grabber ();
  return open_grabber ("Link0", settings);
}
