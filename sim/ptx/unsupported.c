/* To clang, a function of an extension or of a later OpenCL is a name that nobody declared. So its
 * error is searched for such names. Images are refused sooner, by builtins.cl. */
#include "ptx/unsupported.h"

#include "arithmetic.h"
#include "fail.h"

#include <regex.h>
#include <stdio.h>

#define UNKNOWN "(undeclared identifier|declaration of function|unknown type name) '"

static const struct {
    const char *feature, *pattern;
} features[] = {
    {"arithmetic on halves (cl_khr_fp16)",
     "cl_khr_fp16|half' is not allowed|" UNKNOWN "((convert_|as_)?half([0-9]|'|_rt)|HALF_)"},
    {"images", UNKNOWN "((read|write|get)_image|image[123]d_)"},
    {"sub-groups", UNKNOWN "(get_[a-z_]*)?sub_group"},
    {"the built-ins of OpenCL C 2", UNKNOWN
     "(work_group_|memory_(order|scope)|to_(global|local|private)'|ctz'|"
     "get_(global_linear_id|local_linear_id|enqueued_local_size|fence|default_queue)'|"
     "enqueue_kernel'|(read|write)_pipe'|(queue|ndrange|clk_event|reserve_id)_t'|"
     "atomic_(fetch_|load|store|exchange|compare_|flag|init|work_item|u?int|u?long|float|double))"},
    {"vendors' extensions", UNKNOWN "(amd|arm|intel|qcom)_"}};

static bool matches(const char *pattern, const char *line) {
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB))
        return false;
    bool found = regexec(&compiled, line, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

weir_status fail_compilation(const char *clang, const char *messages, weir_error *error) {
    char line[sizeof error->message];
    snprintf(line, sizeof line, "%.*s", (int)strcspn(messages, "\n"), messages);
    for (size_t i = 0; i < LENGTH(features); i++)
        if (matches(features[i].pattern, line))
            return weir_fail(error, WEIR_BAD_INPUT, "the simulator does not support %s: %s",
                             features[i].feature, line);
    return weir_fail(error, WEIR_BAD_INPUT, "%s failed: %s", clang, line);
}
