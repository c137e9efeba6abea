/* The GigE Vision settings that make reception work by default. */
#pragma once

#include "camera/link.h"

#include <arv.h>

/* Waits for any answer from the camera, and returns the host's address on the way to it. `cause` is
 * GIO's. */
GInetAddress *gg_gige_knock (GInetAddress *camera, GError **cause);

/* Before the stream is created. `negotiate` looks for the largest packets that get through. */
gboolean gg_gige_prepare (ArvCamera *camera, gboolean negotiate, gboolean use_packet_ring,
                          GError **error);

/* After the stream is created, and before its first packet. */
void gg_gige_tune (ArvStream *stream, gsize payload_bytes);

/* Gives a frame time for its exposure, which some cameras make after sending the leader. */
void gg_gige_allow_for_exposure (ArvStream *stream, ArvCamera *camera);

/* Adds what the kernel says of the stream's socket. */
void gg_gige_survey_socket (ArvStream *stream, GgLinkFacts *facts);
