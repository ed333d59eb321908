/* What `weir devices --check` says of a device. */
#ifndef WEIR_CLI_DEVICE_CHECK_H
#define WEIR_CLI_DEVICE_CHECK_H

#include "job.h"
#include "json.h"
#include "weir_check.h"

/* The first line of a bug report: the release and the system. */
weir_status check_print_heading(struct job *job, weir_error *error);

weir_status check_print(struct job *job, const weir_device_report *report, weir_error *error);
json_t *check_to_json(const weir_device_report *report);

#endif
