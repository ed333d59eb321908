/* Takes the place of the studies in a build without OpenCL. */
#include "study.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)

const study *const study_table[] = {NULL};

weir_status study_check_built(weir_error *error) {
    return weir_fail(error, WEIR_NOT_BUILT,
                     "this build of weir was made without OpenCL, which the studies need "
                     "(-DWEIR_OPENCL=ON brings them back)");
}

const study *study_find(const char *name) {
    return NULL;
}

weir_status study_read_file(weir_context *context, const char *path, study_file *file,
                            weir_error *error) {
    return study_check_built(error);
}

weir_status study_run(const study_request *request, json_t **result, weir_error *error) {
    return study_check_built(error);
}

weir_status study_write(report_medium medium, const json_t *result, char **text,
                        weir_error *error) {
    return study_check_built(error);
}

// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)
