/* Now in protocol/object/. This file goes when nothing names it. */
#include "protocol/object/elf.h"
