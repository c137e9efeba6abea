#include "base/descriptors.h"

#include "base/error.h"

#include <sys/eventfd.h>
#include <unistd.h>

/* More than opening a camera or starting its stream takes. */
#define N_SPARE 16

gboolean
gg_check_spare_descriptors (GError **error)
{
  int spares[N_SPARE], count = 0;

  while (count < N_SPARE && (spares[count] = eventfd (0, EFD_CLOEXEC)) >= 0)
    count++;
  for (int i = 0; i < count; i++)
    close (spares[i]);
  return count == N_SPARE ||
         gg_fail (
             error, GG_ERROR_IO,
             "The process is out of file descriptors: %d are left, and %d needed; raise ulimit -n",
             count, N_SPARE);
}
