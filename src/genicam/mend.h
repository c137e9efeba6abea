/* Rewording what Aravis would get wrong in a description, or be slow at. */
#pragma once

#include <arv.h>

void gg_description_mend (ArvGc *genicam);
