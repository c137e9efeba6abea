/* For kernels in embedded fat binaries, which are the same for every host system and compiler. */
#include "entries.h"

#include <glib.h>

#define EMBED(file)                                                                                \
  extern const char gg_##file##_fatbin[];                                                          \
  static cudaLibrary_t file##_library;                                                             \
  __asm__(".data\n.balign 64\ngg_" #file "_fatbin:\n.incbin \"" #file ".fatbin\"\n.text")

EMBED (warp);
EMBED (warp_mosaic);
EMBED (warp_strips);
EMBED (mosaic);
EMBED (plain);
EMBED (polar);
EMBED (filters);
EMBED (neural);
EMBED (statistics);
EMBED (sweep);
EMBED (short_sweep);
EMBED (resize);
EMBED (strips);
EMBED (average);

static cudaKernel_t entries[GG_N_KERNELS];

/* A library serves every device, and stays until the process ends. */
static cudaError_t
find_entry (cudaKernel_t *entry, cudaLibrary_t *library, const char *fat_binary, const char *name)
{
  cudaError_t status = cudaSuccess;

  if (*library == NULL)
    status = cudaLibraryLoadData (library, fat_binary, NULL, NULL, 0, NULL, NULL, 0);
  return status != cudaSuccess || *entry != NULL ? status
                                                 : cudaLibraryGetKernel (entry, *library, name);
}

cudaError_t
gg_entries_find (void)
{
#define DESCRIBE(file, name, ...) {&file##_library, gg_##file##_fatbin, "gg_kernel_" #name},
  static const struct {
    cudaLibrary_t *library;
    const char *fat_binary, *name;
  } kernels[] = {GG_KERNELS (DESCRIBE)};
  static GMutex lock;
  cudaError_t status = cudaSuccess;

  g_mutex_lock (&lock);
  for (int i = 0; i < GG_N_KERNELS && status == cudaSuccess; i++)
    status = find_entry (&entries[i], kernels[i].library, kernels[i].fat_binary, kernels[i].name);
  g_mutex_unlock (&lock);
  return status;
}

const void *
gg_entries_get (GgKernel kernel)
{
  return entries[kernel];
}
