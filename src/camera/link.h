/* What the doctor wants to know of a camera's link. What is unknown is 0. */
#pragma once

#include <gpugrab/types.h>

typedef struct {
  /* Of the latest acquisition. */
  gsize payload_bytes, socket_bytes, wanted_socket_bytes;
  guint n_buffers, n_socket_drops;
  guint64 n_missing_packets, n_resent_packets;

  /* As the camera has them now. Speeds are bytes a second. */
  guint32 host_ipv4;
  guint packet_bytes;
  double frames_per_second, link_speed, throughput_limit;
  gboolean is_triggered;
} GgLinkFacts;

/* Blocks. */
GgLinkFacts gg_camera_survey_link (GgCamera *camera);

typedef struct {
  guint major, minor, micro;
} GgVersion;

/* Of the library that is loaded. */
GgVersion gg_get_aravis_version (void);
