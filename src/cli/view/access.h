/* Who may talk to the page's server. */
#pragma once

#include "cli/cli.h"

#include <libsoup/soup.h>

#define TOKEN_DIGITS 32

/* (transfer full) */
char *make_token (GError **error);

/* Why the message is refused, with its status; or NULL. The token is in the query, or is the first
 * part of the path. */
const char *find_objection (SoupServerMessage *message, const char *token, guint *status);
