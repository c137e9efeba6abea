/* A recorder beside a consumer. */
#pragma once

#include "crossing/consumer.h"

GgRecorder *start_recorder (Consumer *consumer, gboolean compresses);

/* Finishes and frees it, and reads every frame back. With `has_all`, it ran from the start, and no
 * frame was on its way at the stop. */
void require_recording (Consumer *consumer, GgRecorder *recorder, gboolean has_all);
