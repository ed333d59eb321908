/* Takes the place of metis/ in a build without METIS. */
#include "bisect.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)

weir_status metis_check_built(weir_error *error) {
    return weir_fail(error, WEIR_NOT_BUILT,
                     "this build of weir was made without METIS (-DWEIR_METIS=ON brings it back; "
                     "--order blocked needs none)");
}

weir_status metis_halve(bisector *bisector, uint32_t first, uint32_t count, uint32_t *ones,
                        weir_error *error) {
    return metis_check_built(error);
}

// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)
