/* A device's check, and its report as the cache folder remembers it. */
#ifndef WEIR_VERDICT_H
#define WEIR_VERDICT_H

#include "weir_check.h"

/* As weir_check_device, for a caller that has the turn. */
weir_status verdict_reach(weir_context *context, uint32_t number, const weir_device_info *info,
                          weir_device_report *report, weir_error *error);

/* Whether there is a report that still holds for this device, driver and release. */
bool verdict_recall(weir_context *context, const weir_device_info *info,
                    weir_device_report *report);

/* Keeps one for `seconds`, which may be infinite. */
void verdict_remember(weir_context *context, const weir_device_info *info,
                      const weir_device_report *report, double seconds);

#endif
