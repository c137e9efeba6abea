/* Asking the camera for each register only once while one question is answered.
 *
 * Aravis reads a register again wherever a formula names it, which is hundreds of round trips for
 * one condition of a Basler ace. Its cache is not safe to leave on: it trusts the description to
 * say when a value changes, and does not notice that a selector has moved an address. */
#pragma once

#include <arv.h>

/* Makes it possible to empty the cache. Call it before any reading of this description. */
void gg_description_prepare_readings (ArvGc *genicam);

typedef struct {
  ArvGc *genicam; /* NULL inside another reading, or if the application has turned the cache on */
} GgReading;

/* Turns the cache of the node's description on, and empty. Write nothing until the reading ends. */
GgReading gg_reading_begin (ArvGcNode *node);
void gg_reading_end (GgReading *reading);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgReading, gg_reading_end)

/* A reading until the end of the block. */
#define GG_READ_ONCE(node) G_GNUC_UNUSED g_auto (GgReading) reading = gg_reading_begin (node)
