/* The wrapper around weir_check_cancelled, and the input of the guest suites' imports. */
#include "checks.h"

void (*_Atomic before_check)(weir_context *context);

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
weir_status __real_weir_check_cancelled(const weir_context *context, weir_error *error);

weir_status __wrap_weir_check_cancelled(weir_context *context, weir_error *error) {
    void (*hook)(weir_context *) = before_check;
    if (hook)
        hook(context);
    return __real_weir_check_cancelled(context, error);
}
// NOLINTEND(bugprone-reserved-identifier)

const char *write_edges(const char *name, const sample *sample) {
    weir_context *context = test_context((weir_context_options){0});
    weir_output *output = NULL;
    ASSERT_OK(weir_output_create(context, test_path(name), &output, &error));
    ASSERT_OK(weir_output_edges(output, sample->sources, sample->targets, sample->weights,
                                sample->edges, &error));
    ASSERT_OK(weir_output_commit(output, &error));
    weir_output_free(output);
    weir_context_free(context);
    return test_path(name);
}
