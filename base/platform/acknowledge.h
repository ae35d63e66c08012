#pragma once

#include <stdint.h>

// Acknowledges at once what a TCP socket has received, on a system that can be asked to. A sender
// that uses Nagle's algorithm holds back its last small messages until then.
void socket_acknowledge(intptr_t socket);
