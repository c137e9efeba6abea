#include "cli/view/access.h"

#include "base/text.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>

char *
make_token (GError **error)
{
  guint8 bytes[TOKEN_DIGITS / 2];

  if (getentropy (bytes, sizeof bytes) != 0) {
    gg_set_error (error, GG_ERROR_IO, "The system has no random numbers: %s", g_strerror (errno));
    return NULL;
  }
  g_autofree char *text = gg_text_from_bytes (bytes, sizeof bytes);
  return g_strdup (text + strlen ("0x"));
}

/* It takes as long however many digits are right. */
static gboolean
starts_with_token (const char *text, const char *token, char end)
{
  int differences = 0;

  if (text == NULL || strnlen (text, TOKEN_DIGITS) < TOKEN_DIGITS)
    return FALSE;
  for (int i = 0; i < TOKEN_DIGITS; i++)
    differences |= text[i] ^ token[i];
  return differences == 0 && text[TOKEN_DIGITS] == end;
}

static gboolean
has_token (GUri *uri, const char *token)
{
  g_autoptr (GHashTable) query =
      soup_form_decode (g_uri_get_query (uri) ? g_uri_get_query (uri) : "");
  const char *path = g_uri_get_path (uri);

  return starts_with_token (g_hash_table_lookup (query, "token"), token, '\0') ||
         (path[0] == '/' && starts_with_token (path + 1, token, '/'));
}

/* Another name may be one that a stranger's site has pointed at this host. The port may be any, as
 * through a tunnel. */
static gboolean
is_own_host (SoupServerMessage *message, const char *host)
{
  g_autoptr (GSocketConnectable) parsed = host != NULL && strpbrk (host, "@/, ") == NULL
                                              ? g_network_address_parse (host, 80, NULL)
                                              : NULL;

  if (parsed == NULL)
    return FALSE;
  const char *name = g_network_address_get_hostname (G_NETWORK_ADDRESS (parsed));
  GInetAddress *local = g_inet_socket_address_get_address (
      G_INET_SOCKET_ADDRESS (soup_server_message_get_local_address (message)));
  g_autoptr (GInetAddress) number = g_inet_address_new_from_string (name);

  if (number != NULL)
    return g_inet_address_get_is_loopback (number) || g_inet_address_equal (number, local);
  return g_ascii_strcasecmp (name, "localhost") == 0 ||
         g_ascii_strcasecmp (name, g_get_host_name ()) == 0;
}

const char *
find_objection (SoupServerMessage *message, const char *token, guint *status)
{
  SoupMessageHeaders *headers = soup_server_message_get_request_headers (message);
  const char *host = soup_message_headers_get_one (headers, "Host");
  const char *origin = soup_message_headers_get_one (headers, "Origin");
  g_autofree char *own_origin = g_strconcat ("http://", host, NULL);

  *status = SOUP_STATUS_FORBIDDEN;
  if (!is_own_host (message, host))
    return "The Host is not this machine's; use its address, or localhost";
  /* Browsers send it with every WebSocket, and with whatever another site's script asks for. */
  if (origin != NULL ? g_ascii_strcasecmp (origin, own_origin) != 0
                     : soup_message_headers_get_one (headers, "Upgrade") != NULL)
    return "The Origin is not this page's";
  if (!has_token (soup_server_message_get_uri (message), token))
    return "The token is missing or wrong; open the whole URL that `gpugrab view` has printed";

  *status = SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE;
  if (soup_message_headers_get_encoding (headers) != SOUP_ENCODING_NONE &&
      (soup_message_headers_get_encoding (headers) != SOUP_ENCODING_CONTENT_LENGTH ||
       soup_message_headers_get_content_length (headers) > 0))
    return "A request has no body here";
  *status = SOUP_STATUS_METHOD_NOT_ALLOWED;
  return soup_server_message_get_method (message) != SOUP_METHOD_GET ? "Only GET is served" : NULL;
}
