/* Takes the place of metis/ in a build without METIS. */
#include "bisect.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)

weir_status bisect_check_built(weir_error *error) {
    return weir_fail(error, WEIR_NOT_BUILT,
                     "this build of weir was made without METIS (-DWEIR_METIS=ON brings it back; "
                     "--order degree needs none)");
}

weir_status bisect_order(weir_context *context, uint32_t vertices, const uint64_t *arcs,
                         size_t count, uint32_t *places, weir_error *error) {
    return bisect_check_built(error);
}

// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)
