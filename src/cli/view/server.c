#include "cli/view/server.h"

#include "cli/view/access.h"
#include "cli/view/arguments.h"
#include "cli/view/page.h"

#include <string.h>

#define MAX_CLIENTS 16
#define MAX_MESSAGE_BYTES (1 << 20)

/* For each client: requests under way, and what has been sent since its socket last had room. */
#define MAX_REQUESTS 256
#define MAX_UNREAD_BYTES (64 << 20)

/* JSON-GLib's parser would overflow its stack. */
#define MAX_NESTING 256

#define KEEPALIVE_SECONDS 10

#define POLICY                                                                                     \
  "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "  \
  "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

struct Server {
  SoupServer *soup;
  char *token;
  GPtrArray *clients;
  guint n_requests;
  RequestFunc *func;
  gpointer data;
};

/* A g_rc_box, which its requests keep. */
struct Client {
  Server *server;
  SoupWebsocketConnection *connection; /* NULL once it has ended */
  guint n_requests;
  gsize n_unread_bytes;
};

static void
end_client (gpointer data)
{
  Client *client = data;
  g_autoptr (SoupWebsocketConnection) connection = g_steal_pointer (&client->connection);

  g_signal_handlers_disconnect_by_data (connection, client);
  g_rc_box_release (client);
}

static void
on_closed (SoupWebsocketConnection *connection G_GNUC_UNUSED, Client *client)
{
  g_ptr_array_remove (client->server->clients, client);
}

gboolean
is_request_abandoned (const Request *request)
{
  return request->client->connection == NULL ||
         soup_websocket_connection_get_state (request->client->connection) !=
             SOUP_WEBSOCKET_STATE_OPEN;
}

void
drop_request (Request *request)
{
  request->client->n_requests--;
  request->client->server->n_requests--;
  g_rc_box_release (request->client);
  json_object_unref (request->arguments);
  g_object_unref (request->reply);
  g_clear_pointer (&request->payload, g_bytes_unref);
  g_free (request);
}

static void
send_message (Client *client, const char *json, GBytes *payload)
{
  GIOStream *socket = soup_websocket_connection_get_io_stream (client->connection);
  g_autoptr (GByteArray) message = g_byte_array_new ();

  if (g_pollable_output_stream_is_writable (
          G_POLLABLE_OUTPUT_STREAM (g_io_stream_get_output_stream (socket))))
    client->n_unread_bytes = 0;
  client->n_unread_bytes += strlen (json) + (payload != NULL ? g_bytes_get_size (payload) : 0);
  if (client->n_unread_bytes > MAX_UNREAD_BYTES) {
    g_ptr_array_remove (client->server->clients, client);
  } else if (payload == NULL) {
    soup_websocket_connection_send_text (client->connection, json);
  } else {
    g_byte_array_append (message, (const guint8 *) json, (guint) strlen (json) + 1);
    g_byte_array_append (message, g_bytes_get_data (payload, NULL),
                         (guint) g_bytes_get_size (payload));
    soup_websocket_connection_send_binary (client->connection, message->data, message->len);
  }
}

static gboolean
send_reply (gpointer data)
{
  Request *request = data;

  if (!is_request_abandoned (request)) {
    g_autofree char *json = format_json (json_builder_end_object (request->reply), FALSE);
    send_message (request->client, json, request->payload);
  }
  drop_request (request);
  return G_SOURCE_REMOVE;
}

static void
begin_reply (Request *request)
{
  json_builder_reset (request->reply);
  add_json_number (json_builder_begin_object (request->reply), "id",
                   get_number_argument (request, "id"));
}

void
finish_request (Request *request, const GError *error)
{
  if (error != NULL) {
    begin_reply (request);
    add_json_string (request->reply, "error", error->message);
    g_clear_pointer (&request->payload, g_bytes_unref);
  }
  g_idle_add_full (G_PRIORITY_DEFAULT, send_reply, request, NULL);
}

static JsonObject *
parse_message (GBytes *message)
{
  gsize size = 0, n_openings = 0;
  const char *text = g_bytes_get_data (message, &size);
  g_autoptr (JsonParser) parser = json_parser_new ();

  for (gsize i = 0; i < size; i++)
    n_openings += text[i] == '[' || text[i] == '{';
  if (n_openings == 0 || n_openings > MAX_NESTING ||
      !json_parser_load_from_data (parser, text, (gssize) size, NULL))
    return NULL;
  JsonNode *root = json_parser_get_root (parser);
  return root != NULL && JSON_NODE_HOLDS_OBJECT (root) ? json_node_dup_object (root) : NULL;
}

static void
on_message (SoupWebsocketConnection *connection, gint type, GBytes *message, Client *client)
{
  if (soup_websocket_connection_get_state (connection) != SOUP_WEBSOCKET_STATE_OPEN)
    return;
  /* libsoup's own limit is on each fragment. */
  if (g_bytes_get_size (message) > MAX_MESSAGE_BYTES) {
    soup_websocket_connection_close (connection, SOUP_WEBSOCKET_CLOSE_TOO_BIG, NULL);
    return;
  }
  JsonObject *arguments = type == SOUP_WEBSOCKET_DATA_TEXT && client->n_requests < MAX_REQUESTS
                              ? parse_message (message)
                              : NULL;
  if (arguments == NULL) {
    soup_websocket_connection_close (
        connection, SOUP_WEBSOCKET_CLOSE_POLICY_VIOLATION,
        client->n_requests < MAX_REQUESTS ? "That is no JSON object" : "Too many requests at once");
    return;
  }

  Request *request = g_new (Request, 1);
  *request = (Request){g_rc_box_acquire (client), arguments, json_builder_new (), NULL};
  client->n_requests++;
  client->server->n_requests++;
  begin_reply (request);
  client->server->func (request, client->server->data);
}

static void
on_connected (SoupServer *soup G_GNUC_UNUSED, SoupServerMessage *message G_GNUC_UNUSED,
              const char *path G_GNUC_UNUSED, SoupWebsocketConnection *connection, gpointer data)
{
  Server *server = data;

  /* Several may have passed the check of their headers at once. */
  if (server->clients->len == MAX_CLIENTS)
    return;
  Client *client = g_rc_box_new0 (Client);
  *client = (Client){.server = server, .connection = g_object_ref (connection)};
  g_ptr_array_add (server->clients, client);
  soup_websocket_connection_set_max_incoming_payload_size (connection, MAX_MESSAGE_BYTES + 1);
  /* So that a browser which has vanished gives up its place. */
  soup_websocket_connection_set_keepalive_interval (connection, KEEPALIVE_SECONDS);
  g_signal_connect (connection, "message", G_CALLBACK (on_message), client);
  g_signal_connect (connection, "closed", G_CALLBACK (on_closed), client);
}

static void
respond (SoupServerMessage *message, guint status, const char *type, const char *text)
{
  SoupMessageHeaders *headers = soup_server_message_get_response_headers (message);

  soup_message_headers_replace (headers, "Content-Security-Policy", POLICY);
  soup_message_headers_replace (headers, "X-Content-Type-Options", "nosniff");
  soup_message_headers_replace (headers, "Referrer-Policy", "no-referrer");
  soup_message_headers_replace (headers, "Cache-Control", "no-store");
  soup_server_message_set_status (message, status, NULL);
  soup_server_message_set_response (message, type, SOUP_MEMORY_COPY, text, strlen (text));
}

/* This runs before any body is read, and answers all but the opening of a WebSocket. */
static void
on_headers (SoupServer *soup G_GNUC_UNUSED, SoupServerMessage *message, const char *path,
            GHashTable *query G_GNUC_UNUSED, gpointer data)
{
  static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                         {".css", "text/css; charset=utf-8"},
                                         {".js", "text/javascript; charset=utf-8"},
                                         {".svg", "image/svg+xml"}};
  const Server *server = data;
  guint status = 0;
  const char *objection = find_objection (message, server->token, &status);
  const char *slash = strrchr (path, '/');
  const char *name = slash == NULL || slash[1] == '\0' ? "index.html" : slash + 1;

  soup_message_body_set_accumulate (soup_server_message_get_request_body (message), FALSE);
  if (objection != NULL) {
    soup_message_headers_replace (soup_server_message_get_response_headers (message), "Connection",
                                  "close");
    respond (message, status, "text/plain", objection);
    return;
  }
  if (g_str_equal (name, "socket")) {
    if (server->clients->len == MAX_CLIENTS)
      respond (message, SOUP_STATUS_SERVICE_UNAVAILABLE, "text/plain",
               "There are " G_STRINGIFY (MAX_CLIENTS) " clients already");
    return;
  }
  for (const PageFile *file = page_files; file->name != NULL; file++)
    for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
      if (g_str_equal (file->name, name) && g_str_has_suffix (name, types[i][0])) {
        g_autoptr (GString) text = g_string_new ((const char *) file->text);
        g_string_replace (text, "@TOKEN@", server->token, 0);
        respond (message, SOUP_STATUS_OK, types[i][1], text->str);
        return;
      }
  respond (message, SOUP_STATUS_NOT_FOUND, "text/plain", "There is no such file");
}

Server *
new_server (const char *ip, guint port, RequestFunc *func, gpointer data, GError **error)
{
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new_from_string (ip, port);
  g_autoptr (SoupServer) soup = soup_server_new (NULL, NULL);
  g_autoptr (GError) cause = NULL;
  g_autofree char *token = make_token (error);

  if (token == NULL)
    return NULL;
  if (address == NULL || !soup_server_listen (soup, address, 0, &cause)) {
    gg_set_error (error, cause != NULL ? GG_ERROR_IO : GG_ERROR_INVALID,
                  "Cannot listen on %s, port %u: %s", ip, port,
                  cause != NULL ? cause->message
                                : "--listen takes an IP address of this host, or 0.0.0.0");
    return NULL;
  }

  Server *server = g_new (Server, 1);
  *server = (Server){g_steal_pointer (&soup),
                     g_steal_pointer (&token),
                     g_ptr_array_new_with_free_func (end_client),
                     0,
                     func,
                     data};
  /* A small message must not unpack into a large one. */
  soup_server_remove_websocket_extension (server->soup, SOUP_TYPE_WEBSOCKET_EXTENSION_DEFLATE);
  soup_server_add_early_handler (server->soup, NULL, on_headers, server, NULL);
  soup_server_add_websocket_handler (server->soup, NULL, NULL, NULL, on_connected, server, NULL);
  return server;
}

char *
dup_server_url (const Server *server)
{
  g_autoptr (GSList) listeners = soup_server_get_listeners (server->soup);
  g_autoptr (GSocketAddress) local = g_socket_get_local_address (listeners->data, NULL);
  GInetAddress *address = g_inet_socket_address_get_address (G_INET_SOCKET_ADDRESS (local));
  g_autofree char *host = g_inet_address_get_is_any (address) ? g_strdup (g_get_host_name ())
                                                              : g_inet_address_to_string (address);
  g_autofree char *query = g_strconcat ("token=", server->token, NULL);

  return g_uri_join (G_URI_FLAGS_NONE, "http", NULL, host,
                     g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (local)), "/", query,
                     NULL);
}

void
close_server (Server *server)
{
  soup_server_disconnect (server->soup);
  g_ptr_array_set_size (server->clients, 0);
}

void
free_server (Server *server)
{
  while (server->n_requests > 0)
    g_main_context_iteration (NULL, TRUE);
  g_object_unref (server->soup);
  g_ptr_array_unref (server->clients);
  g_free (server->token);
  g_free (server);
}
