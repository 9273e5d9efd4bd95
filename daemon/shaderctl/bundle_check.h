/*
 * All that can be checked of a bundle without compiling it again.
 */
#ifndef DAEMON_SHADERCTL_BUNDLE_CHECK_H
#define DAEMON_SHADERCTL_BUNDLE_CHECK_H

#include "cache/bundle.h"

/* The text is safe to print. */
typedef void BundleComplaint(void *context, const char *text);

/* Returns the number of complaints. */
size_t bundle_check(const Bundle *bundle, BundleComplaint *complain, void *context);

#endif
