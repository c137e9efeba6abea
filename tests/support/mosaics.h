/* Scenes through a Bayer sensor and a demosaic. A scene is RGB from 0 to 1. */
#pragma once

#include "support/jobs.h"
#include "support/oracle.h"

/* What a sensor of an unpacked format gives, with Gaussian noise of that share of full scale. */
GBytes *sense_scene (const Raster *scene, const char *format, double noise);

/* In dB over all three channels, without a border of ten pixels, on the backend under test. */
double score_demosaic (const Raster *scene, const char *format, double noise, const char *method);
