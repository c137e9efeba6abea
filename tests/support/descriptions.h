/* Small hand-made GenICam descriptions, served by a twin. */
#pragma once

#include "support/cameras.h"

#define REGISTER(tag, name, address, more)                                                         \
  "<" tag " Name='" name "'><Address>" address "</Address><Length>4</Length>"                      \
  "<AccessMode>RW</AccessMode><pPort>Device</pPort>" more "<Endianess>BigEndian</Endianess></" tag \
  ">"

/* A feature of the type `tag` over a register of its own. */
#define FEATURE(tag, name, address, more)                                                          \
  "<" tag " Name='" name "'>" more "<pValue>" name "Reg</pValue></" tag                            \
  ">" REGISTER ("IntReg", name "Reg", address, "")
#define FLOAT_FEATURE(name, address, more)                                                         \
  "<Float Name='" name "'>" more "<pValue>" name                                                   \
  "Reg</pValue></Float>" REGISTER ("FloatReg", name "Reg", address, "")
#define COMMAND(name, address) FEATURE ("Command", name, address, "<CommandValue>1</CommandValue>")
#define ENTRY(name, value) "<EnumEntry Name='" name "'><Value>" value "</Value></EnumEntry>"

/* Adds the region, the payload size, start and stop, and Mono8 unless `nodes` has a PixelFormat.
 * Every node with a name that does not end in Reg is a feature. Returns a scratch path. */
const char *write_description (const char *nodes);

Bench open_description (const char *nodes, const char *pipeline);
