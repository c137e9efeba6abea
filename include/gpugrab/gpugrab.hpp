/* gpugrab for C++17. The C headers say what each call does, and which ones block.
 *
 * - An object is a shared owner, like std::shared_ptr, and any thread may use it. get() gives the
 *   C object for calls that are not wrapped here, and retain() makes an owner of a C object.
 * - A call that fails throws gpugrab::Error. */
#pragma once

#include <gpugrab/cxx/recorder.hpp>
#include <gpugrab/cxx/rig.hpp>
#include <gpugrab/cxx/source.hpp>
#include <gpugrab/cxx/stream.hpp>
