/* Two lists in the context. Inputs are never compared with each other, and are asked afresh about
 * each output, so a folder of a million parts takes no memory here. */
#include "guard.h"

#include "context.h"
#include "fail.h"

weir_status guard_refuse(const destination *output, const char *input, weir_error *error) {
    return weir_fail(error, WEIR_BAD_ARGUMENT, "%s: writing there would %s %s, which is an input",
                     output->name, output->in_place ? "change" : "replace", input);
}

static weir_status check_input(const weir_context *context, const guarded_input *input,
                               weir_error *error) {
    for (const destination *output = context->outputs; output; output = output->next)
        TRY(input->check(input->data, output, error));
    return WEIR_OK;
}

weir_status guard_enter_input(weir_context *context, guarded_input *input, weir_error *error) {
    pthread_mutex_lock(&context->guard_lock);
    weir_status status = check_input(context, input, error);
    if (status == WEIR_OK) {
        input->next = context->inputs;
        context->inputs = input;
    }
    pthread_mutex_unlock(&context->guard_lock);
    return status;
}

void guard_remove_input(weir_context *context, const guarded_input *input) {
    pthread_mutex_lock(&context->guard_lock);
    guarded_input **link = &context->inputs;
    while (*link && *link != input)
        link = &(*link)->next;
    if (*link)
        *link = input->next;
    pthread_mutex_unlock(&context->guard_lock);
}

static weir_status check_output(const weir_context *context, const destination *output,
                                weir_error *error) {
    for (const destination *other = context->outputs; other; other = other->next) {
        if (output->descriptor == other->opened) /* the caller cannot have meant weir's own */
            return fail_system(error, EBADF, output->name, "write");
        if (!(output->in_place && other->in_place) && destinations_are_same(output, other))
            return weir_fail(error, WEIR_BAD_ARGUMENT,
                             "%s and %s are one file, so one output would replace the other",
                             other->name, output->name);
    }
    for (const guarded_input *input = context->inputs; input; input = input->next)
        TRY(input->check(input->data, output, error));
    return WEIR_OK;
}

weir_status guard_check_output(weir_context *context, const destination *output,
                               weir_error *error) {
    pthread_mutex_lock(&context->guard_lock);
    weir_status status = check_output(context, output, error);
    pthread_mutex_unlock(&context->guard_lock);
    return status;
}

weir_status guard_enter_output(weir_context *context, destination *output, weir_error *error) {
    pthread_mutex_lock(&context->guard_lock);
    weir_status status = check_output(context, output, error);
    if (status == WEIR_OK) {
        output->next = context->outputs;
        context->outputs = output;
    }
    pthread_mutex_unlock(&context->guard_lock);
    return status;
}

void guard_remove_output(weir_context *context, const destination *output) {
    pthread_mutex_lock(&context->guard_lock);
    destination **link = &context->outputs;
    while (*link && *link != output)
        link = &(*link)->next;
    if (*link)
        *link = output->next;
    pthread_mutex_unlock(&context->guard_lock);
}
