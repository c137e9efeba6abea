#include "support/grabbers.h"

#include <dlfcn.h>

void
reset_grabber (void)
{
  gpointer library = dlopen (TEST_PRODUCER, RTLD_NOW | RTLD_NODELETE);
  REQUIRE (library != NULL, "%s", dlerror ());

  gg_wait_for_cleanup ();
  ((void (*) (void)) dlsym (library, "reset_cameras")) ();
  dlclose (library);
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
