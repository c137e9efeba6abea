/* The weights of demosaic=neural, for both backends. */
#include "network.h"

__asm__(".data\n.balign 64\n.globl embedded_network\nembedded_network:\n"
        ".incbin \"" GG_NETWORK_PATH "\" /* " GG_NETWORK_HASH " */\n.text");
