/* gpugrab: frames from GenICam cameras to a CUDA GPU. This header includes all others
 * but aravis.h, flat.h and, for C++, gpugrab.hpp.
 *
 * Unless a function says otherwise:
 * - any thread may call it, also several at once on one object, and it does not block;
 * - its arguments are borrowed for the call, and none may be NULL except `error`;
 * - a returned pointer is borrowed from the object that was asked;
 * - _ref returns its argument, and _unref and _free give up the caller's object;
 * - it reports failure by returning FALSE or NULL, with a GG_ERROR in `error`. */
#pragma once

#include <gpugrab/camera.h>
#include <gpugrab/doctor.h>
#include <gpugrab/error.h>
#include <gpugrab/exposure.h>
#include <gpugrab/feature.h>
#include <gpugrab/feed.h>
#include <gpugrab/format.h>
#include <gpugrab/frame.h>
#include <gpugrab/image.h>
#include <gpugrab/library.h>
#include <gpugrab/pipeline.h>
#include <gpugrab/recorder.h>
#include <gpugrab/recording.h>
#include <gpugrab/replay.h>
#include <gpugrab/rig.h>
#include <gpugrab/setup.h>
#include <gpugrab/simulator.h>
#include <gpugrab/source.h>
#include <gpugrab/stage.h>
#include <gpugrab/stream.h>
