/* The page's server: its files over HTTP, and messages over a WebSocket. It runs on the default
 * main context, and knows nothing of cameras. */
#pragma once

#include "cli/cli.h"

typedef struct Server Server;
typedef struct Client Client;

/* A message of the form {"id": N, "do": WHAT, ...}. Any thread may work on it. */
typedef struct {
  Client *client;
  JsonObject *arguments;
  JsonBuilder *reply; /* an open object, which has the id */
  GBytes *payload;    /* if set, the reply is binary: its JSON, a zero byte, and this */
} Request;

/* Takes the request, and must finish it. */
typedef void RequestFunc (Request *request, gpointer data);

Server *new_server (const char *ip, guint port, RequestFunc *func, gpointer data, GError **error);

/* With the token. (transfer full) */
char *dup_server_url (const Server *server);

/* Ends all connections. Requests that are under way may still be finished. */
void close_server (Server *server);

/* Once they all are. */
void free_server (Server *server);

/* Sends the reply, with `error` if that is set, and frees the request. Any thread may call it. */
void finish_request (Request *request, const GError *error);

/* Frees it unanswered. Only for the main context's thread, as is the next. */
void drop_request (Request *request);
gboolean is_request_abandoned (const Request *request);
