/* The GigE Vision settings that make reception work by default. */
#pragma once

#include <arv.h>

/* Before the stream is created. `negotiate` looks for the largest packets that get through. */
gboolean gg_gige_prepare (ArvCamera *camera, gboolean negotiate, gboolean use_packet_ring,
                          GError **error);

/* After the stream is created, and before its first packet. */
void gg_gige_tune (ArvStream *stream, gsize payload_bytes);

/* Gives a frame time for its exposure, which some cameras make after sending the leader. */
void gg_gige_allow_for_exposure (ArvStream *stream, ArvCamera *camera);
