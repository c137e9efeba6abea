#include "platform/files.h"

#include "platform/windows/win32.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>

#define LONG_PATH "\\\\?\\"
#define LONG_NETWORK_PATH LONG_PATH "UNC"

/* Absolute, with backslashes, and free of the limit of 260 characters; or NULL. */
static gunichar2 *
make_wide_path (const char *path)
{
  g_autofree char *whole = g_canonicalize_filename (path, NULL);
  g_autofree char *unlimited = g_str_has_prefix (path, LONG_PATH) ? g_strdup (path)
                               : g_str_has_prefix (whole, "\\\\")
                                   ? g_strconcat (LONG_NETWORK_PATH, whole + 1, NULL)
                                   : g_strconcat (whole[1] == ':' ? LONG_PATH : "", whole, NULL);

  errno = ENOENT;
  return path[0] != '\0' ? g_utf8_to_utf16 (unlimited, -1, NULL, NULL, NULL) : NULL;
}

/* The C runtime's open() would keep others from renaming and removing the file. */
static HANDLE
open_handle (const char *path, DWORD access, DWORD disposition, DWORD flags)
{
  g_autofree gunichar2 *wide = make_wide_path (path);
  HANDLE file = INVALID_HANDLE_VALUE;

  if (wide != NULL &&
      (file = CreateFileW (wide, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                           NULL, disposition, flags, NULL)) == INVALID_HANDLE_VALUE)
    gg_take_last_error ();
  return file;
}

static int
make_descriptor (HANDLE file)
{
  if (file == INVALID_HANDLE_VALUE)
    return -1;
  int fd = _open_osfhandle ((intptr_t) file, _O_BINARY | _O_NOINHERIT);
  if (fd < 0)
    CloseHandle (file);
  return fd;
}

int
gg_open_to_read (const char *path)
{
  return make_descriptor (open_handle (path, GENERIC_READ, OPEN_EXISTING, 0));
}

int
gg_create_file (const char *path)
{
  return make_descriptor (
      open_handle (path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW, FILE_ATTRIBUTE_NORMAL));
}

static HANDLE
get_handle (int fd)
{
  return (HANDLE) _get_osfhandle (fd);
}

static OVERLAPPED
make_position (guint64 offset)
{
  return (OVERLAPPED){.Offset = (DWORD) offset, .OffsetHigh = (DWORD) (offset >> 32)};
}

gssize
gg_read_at (int fd, gpointer bytes, gsize size, guint64 offset)
{
  OVERLAPPED position = make_position (offset);
  DWORD done = 0;

  return ReadFile (get_handle (fd), bytes, (DWORD) MIN (size, G_MAXINT), &done, &position) ||
                 GetLastError () == ERROR_HANDLE_EOF || gg_take_last_error ()
             ? (gssize) done
             : -1;
}

gssize
gg_write_at (int fd, gconstpointer bytes, gsize size, guint64 offset)
{
  OVERLAPPED position = make_position (offset);
  DWORD done = 0;

  return WriteFile (get_handle (fd), bytes, (DWORD) MIN (size, G_MAXINT), &done, &position) ||
                 gg_take_last_error ()
             ? (gssize) done
             : -1;
}

gboolean
gg_truncate (int fd, guint64 size)
{
  FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = (LONGLONG) size};

  return SetFileInformationByHandle (get_handle (fd), FileEndOfFileInfo, &end, sizeof end) ||
         gg_take_last_error ();
}

gboolean
gg_sync_data (int fd)
{
  return FlushFileBuffers (get_handle (fd)) || gg_take_last_error ();
}

gboolean
gg_sync_path (const char *path)
{
  HANDLE file = open_handle (path, GENERIC_WRITE, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);

  if (file == INVALID_HANDLE_VALUE)
    return FALSE;
  gboolean ok = FlushFileBuffers (file) || gg_take_last_error ();
  CloseHandle (file);
  return ok;
}

/* Windows takes no such hints for an open file. It reads ahead and writes behind by itself. */
void
gg_expect_sequential_reads (int fd G_GNUC_UNUSED)
{
}

void
gg_begin_writeback (int fd G_GNUC_UNUSED, guint64 offset G_GNUC_UNUSED, guint64 size G_GNUC_UNUSED)
{
}

void
gg_drop_cached (int fd G_GNUC_UNUSED, guint64 offset G_GNUC_UNUSED, guint64 size G_GNUC_UNUSED)
{
}

char *
gg_resolve_path (const char *path)
{
  HANDLE file = open_handle (path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  g_autofree gunichar2 *wide = g_new0 (gunichar2, UNICODE_STRING_MAX_CHARS + 1);

  if (file == INVALID_HANDLE_VALUE)
    return NULL;
  gboolean ok = GetFinalPathNameByHandleW (file, wide, UNICODE_STRING_MAX_CHARS, 0) > 0 ||
                gg_take_last_error ();
  CloseHandle (file);
  g_autofree char *whole = ok ? g_utf16_to_utf8 (wide, -1, NULL, NULL, NULL) : NULL;
  if (whole == NULL)
    return NULL;
  return g_str_has_prefix (whole, LONG_NETWORK_PATH)
             ? g_strconcat ("\\", whole + strlen (LONG_NETWORK_PATH), NULL)
             : g_strdup (whole + strlen (LONG_PATH));
}
