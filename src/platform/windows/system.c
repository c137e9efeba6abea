#include "platform/system.h"

#include "platform/windows/win32.h"

#include <errno.h>
#include <string.h>

/* From the year 1601, where Windows's calendar begins, to 1970, in its units of 100 ns. */
#define TICKS_BEFORE_1970 G_GINT64_CONSTANT (116444736000000000)

/* The C runtime's own list, where atexit() in a DLL has one of the DLL's. */
int _crt_atexit (void (*func) (void)); /* NOLINT: its name */

/* Clean-up threads may still run this code when a host program, such as LabVIEW, unloads it. */
__attribute__ ((constructor)) static void
stay_loaded (void)
{
  HMODULE self = NULL;
  GetModuleHandleExW (GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                      (gconstpointer) gg_cuda_driver_name, &self);
}

gboolean
gg_take_last_error (void)
{
  static const struct {
    DWORD code;
    int error_number;
  } causes[] = {{ERROR_FILE_NOT_FOUND, ENOENT},
                {ERROR_PATH_NOT_FOUND, ENOENT},
                {ERROR_BAD_NETPATH, ENOENT},
                {ERROR_INVALID_NAME, EINVAL},
                {ERROR_FILE_EXISTS, EEXIST},
                {ERROR_ALREADY_EXISTS, EEXIST},
                {ERROR_ACCESS_DENIED, EACCES},
                {ERROR_SHARING_VIOLATION, EBUSY},
                {ERROR_WRITE_PROTECT, EROFS},
                {ERROR_DISK_FULL, ENOSPC},
                {ERROR_HANDLE_DISK_FULL, ENOSPC},
                {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
                {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
                {ERROR_COMMITMENT_LIMIT, ENOMEM},
                {WSAEACCES, EACCES},
                {WSAEMFILE, EMFILE},
                {WSAEADDRINUSE, EADDRINUSE},
                {WSAEADDRNOTAVAIL, EADDRNOTAVAIL},
                {WSAENETUNREACH, ENETUNREACH},
                {WSAEHOSTUNREACH, EHOSTUNREACH},
                {WSAENETDOWN, ENETDOWN},
                {WSAEWOULDBLOCK, EAGAIN}};
  DWORD code = GetLastError ();

  errno = EIO;
  for (gsize i = 0; i < G_N_ELEMENTS (causes); i++)
    if (causes[i].code == code)
      errno = causes[i].error_number;
  return FALSE;
}

gint64
gg_now_ns (void)
{
  LARGE_INTEGER ticks, per_second;

  QueryPerformanceCounter (&ticks);
  QueryPerformanceFrequency (&per_second);
  return ticks.QuadPart / per_second.QuadPart * 1000000000 +
         ticks.QuadPart % per_second.QuadPart * 1000000000 / per_second.QuadPart;
}

gint64
gg_now_utc_ns (void)
{
  FILETIME now;

  GetSystemTimePreciseAsFileTime (&now);
  return (((gint64) now.dwHighDateTime << 32 | now.dwLowDateTime) - TICKS_BEFORE_1970) * 100;
}

gsize
gg_get_page_bytes (void)
{
  SYSTEM_INFO system;

  GetSystemInfo (&system);
  return system.dwPageSize;
}

guint64
gg_get_ram_bytes (void)
{
  MEMORYSTATUSEX memory = {.dwLength = sizeof memory};

  GlobalMemoryStatusEx (&memory);
  return memory.ullTotalPhys;
}

gpointer
gg_map_pages (gsize size)
{
  gpointer pages = VirtualAlloc (NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);

  if (pages == NULL)
    errno = ENOMEM;
  return pages;
}

void
gg_unmap_pages (gpointer pages, gsize size G_GNUC_UNUSED)
{
  VirtualFree (pages, 0, MEM_RELEASE);
}

/* Windows has no fork. */
void
gg_withhold_from_children (gpointer pages G_GNUC_UNUSED, gsize size G_GNUC_UNUSED)
{
}

/* An event that stays signalled until it is reset, however many wait for it. */
void
gg_flag_init (GgFlag *flag)
{
  HANDLE event = CreateEventW (NULL, TRUE, FALSE, NULL);
  *flag = (GgFlag){.waitable = event != NULL ? (gintptr) event : -1};
}

void
gg_flag_clear (GgFlag *flag)
{
  if (flag->waitable >= 0)
    CloseHandle (gg_flag_get_handle (flag));
}

void
gg_flag_set (GgFlag *flag, gboolean raised)
{
  if (raised == flag->raised)
    return;
  flag->raised = raised;
  if (raised)
    SetEvent (gg_flag_get_handle (flag));
  else
    ResetEvent (gg_flag_get_handle (flag));
}

int
gg_flag_get_fd (const GgFlag *flag G_GNUC_UNUSED)
{
  return -1;
}

gpointer
gg_flag_get_handle (const GgFlag *flag)
{
  return flag->waitable >= 0 ? (HANDLE) flag->waitable : NULL;
}

/* A thread does not inherit its maker's CPUs here. */
GgAffinity *
gg_affinity_narrow (const char *list G_GNUC_UNUSED)
{
  return NULL;
}

void
gg_affinity_restore (GgAffinity *affinity G_GNUC_UNUSED)
{
}

guint
gg_count_allowed_cpus (void)
{
  return g_get_num_processors ();
}

const char gg_cuda_driver_name[] = "nvcuda.dll";

/* With a folder, the DLLs that it needs are looked for beside it, as vendors expect. */
gpointer
gg_library_load (const char *path, char **cause)
{
  gboolean has_folder = strpbrk (path, "/\\") != NULL;
  g_autofree char *whole = has_folder ? g_canonicalize_filename (path, NULL) : g_strdup (path);
  g_autofree gunichar2 *wide = g_utf8_to_utf16 (whole, -1, NULL, NULL, NULL);
  DWORD error_mode = 0;

  /* A failure must not wait for a click on a message box. */
  SetThreadErrorMode (SEM_FAILCRITICALERRORS, &error_mode);
  HMODULE library = LoadLibraryExW (
      wide, NULL, has_folder ? LOAD_WITH_ALTERED_SEARCH_PATH : LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  DWORD code = GetLastError ();
  SetThreadErrorMode (error_mode, NULL);
  if (library != NULL)
    return library;

  g_autofree char *message = g_win32_error_message ((int) code);
  *cause = g_strdup_printf ("%s: %s", path,
                            code == ERROR_BAD_EXE_FORMAT  ? "it is no 64-bit DLL"
                            : code == ERROR_MOD_NOT_FOUND ? "it, or a DLL that it needs, is missing"
                                                          : message);
  return NULL;
}

gpointer
gg_library_find (gpointer library, const char *symbol)
{
  return (gpointer) GetProcAddress (library, symbol);
}

GgLibraryFlaw
gg_library_find_flaw (const guint8 *contents, gsize size)
{
  const IMAGE_DOS_HEADER *stub = (gconstpointer) contents;

  if (size < sizeof *stub || stub->e_magic != IMAGE_DOS_SIGNATURE)
    return GG_LIBRARY_UNSUSPECTED;
  if ((DWORD) stub->e_lfanew + sizeof (IMAGE_NT_HEADERS) > size)
    return GG_LIBRARY_CUT_SHORT;

  const IMAGE_NT_HEADERS *header = (gconstpointer) (contents + stub->e_lfanew);
  const IMAGE_SECTION_HEADER *section = IMAGE_FIRST_SECTION (header);
  if (header->FileHeader.Machine == IMAGE_FILE_MACHINE_I386)
    return GG_LIBRARY_FOR_32_BITS;
  for (int i = 0; i < header->FileHeader.NumberOfSections; i++, section++)
    if ((const guint8 *) (section + 1) > contents + size ||
        (gsize) section->PointerToRawData + section->SizeOfRawData > size)
      return GG_LIBRARY_CUT_SHORT;
  return GG_LIBRARY_UNSUSPECTED;
}

const char *
gg_get_trusted_variable (const char *name)
{
  return g_getenv (name);
}

gboolean
gg_call_at_exit (void (*func) (void))
{
  return _crt_atexit (func) == 0;
}
