#include "base/descriptors.h"

#include "base/error.h"
#include "platform/system.h"

/* More than opening a camera or starting its stream takes. */
#define N_SPARE 16

gboolean
gg_check_spare_descriptors (GError **error)
{
  GgFlag spares[N_SPARE];
  int count = 0;

  for (int i = 0; i < N_SPARE; i++) {
    gg_flag_init (&spares[i]);
    count += spares[i].waitable >= 0;
  }
  for (int i = 0; i < N_SPARE; i++)
    gg_flag_clear (&spares[i]);
  return count == N_SPARE ||
         gg_fail (
             error, GG_ERROR_IO,
             "The process is out of file descriptors: %d are left, and %d needed; raise ulimit -n",
             count, N_SPARE);
}
