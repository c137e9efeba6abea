/* Linked into the sanitized command, so that LeakSanitizer passes over what two libraries lose. A
 * suppression would need the whole stack of every allocation, which doubles the tests' time. */
#include <dlfcn.h>
#include <gpugrab/types.h>
#include <json-glib/json-glib.h>
#include <sanitizer/lsan_interface.h>

#define CALL_ORIGINAL(name, ...) ((__typeof__ (name) *) dlsym (RTLD_NEXT, #name)) (__VA_ARGS__)

/* libsoup 3.2 never releases the GSocket of a connection that it has accepted. It does close it. */
GG_API GSocket *
g_socket_accept (GSocket *socket, GCancellable *cancellable, GError **error)
{
  __lsan_disable ();
  GSocket *accepted = CALL_ORIGINAL (g_socket_accept, socket, cancellable, error);
  __lsan_enable ();
  return accepted;
}

/* JSON-GLib 1.6 loses the object that it has begun when the text is malformed. */
GG_API gboolean
json_parser_load_from_data (JsonParser *parser, const gchar *data, gssize length, GError **error)
{
  __lsan_disable ();
  gboolean ok = CALL_ORIGINAL (json_parser_load_from_data, parser, data, length, error);
  __lsan_enable ();
  return ok;
}
