/* Rewording the formulas that Aravis would get wrong. */
#pragma once

#include <arv.h>

void gg_description_mend (ArvGc *genicam);
