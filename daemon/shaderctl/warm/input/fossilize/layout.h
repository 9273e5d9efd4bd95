/*
 * From pipeline layouts to the state's "sets".
 */
#ifndef DAEMON_SHADERCTL_WARM_INPUT_FOSSILIZE_LAYOUT_H
#define DAEMON_SHADERCTL_WARM_INPUT_FOSSILIZE_LAYOUT_H

#include "daemon/shaderctl/warm/input/fossilize/capture.h"

/*
 * Each set comes from the first of the pipelines whose layout has it, since a library may leave out the sets that it
 * does not use. A pipeline may be NULL. Gives nil if none has a layout.
 */
Value layout_read(Capture *capture, const json_t *const *pipelines, size_t count);

#endif
