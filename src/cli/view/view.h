/* What `gpugrab view` runs: cameras, and the server that answers the page's requests about them. */
#pragma once

#include "cli/view/camera.h"

typedef struct View {
  Folder folder;
  GPtrArray *cameras;
  GgSetup *setup;   /* as loaded, so that saving keeps the cameras that are not open */
  char *setup_name; /* what the page offers to save it as */
  Server *server;
  guint timer;
} View;

gboolean init_view (View *view, const char *folder, GError **error);
ViewCamera *add_view_camera (View *view, const char *name, GgStream *stream);

/* Listens, and starts the streams. It then works while the default main context runs. */
gboolean start_view (View *view, const char *ip, guint port, GError **error);

/* Fails if a recording does. */
gboolean close_view (View *view, GError **error);
