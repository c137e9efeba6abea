/* What the doctor wants to know of a camera's link. What is unknown is 0. */
#pragma once

#include "transport/transport.h"

#include <gpugrab/camera.h>

typedef struct {
  /* Of the latest acquisition. */
  gsize payload_bytes;
  guint n_buffers;
  GgTransportFacts transport;

  /* As the camera has them now. Speeds are bytes a second. */
  guint32 host_ipv4;
  guint packet_bytes;
  double frames_per_second, link_speed, throughput_limit;
  gboolean is_triggered;
  char trigger[64]; /* the entry of TriggerSelector that waits, unless that is the selected one */
} GgLinkFacts;

/* Blocks. */
GgLinkFacts gg_camera_survey_link (GgCamera *camera);

typedef struct {
  guint major, minor, micro;
} GgVersion;

/* Of the library that is loaded. */
GgVersion gg_get_aravis_version (void);
