/* GIO, also after Qt's headers: it has a member named like their macro `signals`. */
#pragma once

#pragma push_macro("signals")
#undef signals
#include <gio/gio.h>
#pragma pop_macro("signals")
